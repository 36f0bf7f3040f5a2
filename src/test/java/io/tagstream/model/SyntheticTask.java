package io.tagstream.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.data.Edge;
import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.data.Samples;
import io.tagstream.eval.Evaluation;
import io.tagstream.io.Format;
import io.tagstream.io.Records;
import io.tagstream.model.serving.Predictor;
import io.tagstream.model.training.Model;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Generated tasks, each of which needs one thing that a plain chain lacks. */
public enum SyntheticTask {
  /** A reply agrees with its parent or disputes it, and only the first post shows its side. */
  THREADS("") {
    @Override
    Example draw(Random random) {
      return sides(random, 0);
    }
  },
  /** The same with further edges that close cycles. */
  WEBS("") {
    @Override
    Example draw(Random random) {
      return sides(random, 2);
    }
  },
  /** Each topic has its word, and the first two bring a third. */
  TOPICS("") {
    @Override
    Example draw(Random random) {
      return topics(random, 3);
    }
  },
  /** More tags than can be enumerated. */
  MANY_TOPICS("") {
    @Override
    Example draw(Random random) {
      return topics(random, 12);
    }
  },
  /** A A Z Z A A Z Z over items that all look alike. */
  RHYTHM("hidden=2") {
    @Override
    Example draw(Random random) {
      int size = random.nextInt(16, 24);
      return new Example(
          Input.ofTokens(Collections.nCopies(size, "x")),
          IntStream.range(0, size).mapToObj(item -> item % 4 < 2 ? "A" : "Z").toList());
    }
  },
  /** Two strokes in either order, so that the items alone tell nothing. */
  GESTURES("hidden=2 features=basic") {
    @Override
    Example draw(Random random) {
      boolean rising = random.nextBoolean();
      List<Map<String, Double>> items = new ArrayList<>();
      for (String stroke : rising ? List.of("low", "high") : List.of("high", "low")) {
        items.addAll(Collections.nCopies(random.nextInt(2, 6), Map.of(stroke, 1.0)));
      }
      return Example.tagged(numbers(items), List.of(rising ? "rise" : "fall"));
    }
  },
  /** Whether exactly one of two flags is set, among others that mean nothing. */
  EITHER("induction=10") {
    @Override
    Example draw(Random random) {
      List<Map<String, Double>> items = Stream.generate(() -> flags(random)).limit(5).toList();
      return new Example(
          numbers(items),
          items.stream()
              .map(item -> item.containsKey("f0") != item.containsKey("f1") ? "yes" : "no")
              .toList());
    }
  },
  /** Whether two numbers have the same sign. */
  QUADRANTS("kernel=polynomial") {
    @Override
    Example draw(Random random) {
      double x = (random.nextBoolean() ? 1 : -1) * random.nextDouble(0.5, 1);
      double y = (random.nextBoolean() ? 1 : -1) * random.nextDouble(0.5, 1);
      return new Example(
          Samples.numeric(Map.of("x", x, "y", y)), List.of(x * y > 0 ? "same" : "mixed"));
    }
  },
  /** Whether a point lies in a disc or on a ring around it. */
  RINGS("kernel=rbf dimensions=128") {
    @Override
    Example draw(Random random) {
      boolean inner = random.nextBoolean();
      double radius = inner ? random.nextDouble(0, 1) : random.nextDouble(3, 4);
      double angle = random.nextDouble(0, 7);
      return new Example(
          Samples.numeric(
              Map.of("x", radius * StrictMath.cos(angle), "y", radius * StrictMath.sin(angle))),
          List.of(inner ? "disc" : "ring"));
    }
  };

  /** The settings that solve it. */
  public final String settings;

  SyntheticTask(String settings) {
    this.settings = settings;
  }

  abstract Example draw(Random random);

  public List<Example> examples(int count, long seed) {
    Random random = new Random(seed);
    return Stream.generate(() -> draw(random)).limit(count).toList();
  }

  /** The examples as lines of JSON. */
  public List<String> lines(int count, long seed) {
    return examples(count, seed).stream()
        .map(
            example ->
                new String(Records.EXAMPLES.encode(Records.record(example), Format.JSON), UTF_8))
        .toList();
  }

  /** On examples that no test trains on. */
  public double accuracy(Model model) {
    Predictor predictor = model.predictor();
    Evaluation scores = new Evaluation();
    examples(100, -1).forEach(example -> scores.add(example, predictor.labelsFor(example)));
    return scores.accuracy();
  }

  private static Input numbers(List<Map<String, Double>> items) {
    return Input.of(null, null, null, items, null);
  }

  private static Map<String, Double> flags(Random random) {
    return IntStream.range(0, 8)
        .filter(flag -> random.nextBoolean())
        .boxed()
        .collect(Collectors.toMap(flag -> "f" + flag, flag -> 1.0));
  }

  private static Example sides(Random random, int cycles) {
    int size = random.nextInt(3, 7);
    List<String> sides =
        random.ints(size, 0, 2).mapToObj(side -> side == 0 ? "for" : "against").toList();
    List<String> posts = new ArrayList<>(Collections.nCopies(size, "a reply"));
    posts.set(0, "I am " + sides.get(0) + " it");
    List<Edge> edges = new ArrayList<>();
    for (int i = 1; i < size + cycles; i++) {
      int post = i < size ? i : random.nextInt(1, size);
      int parent = random.nextInt(post);
      edges.add(
          new Edge(
              post, parent, sides.get(post).equals(sides.get(parent)) ? "agrees" : "disputes"));
    }
    return new Example(Input.ofTokens(posts).withEdges(edges), sides);
  }

  private static Example topics(Random random, int count) {
    List<String> tags = new ArrayList<>();
    List<String> words = new ArrayList<>(List.of("about"));
    for (int topic = 0; topic < count; topic++) {
      if (random.nextInt(count) == 0) {
        tags.add("topic" + topic);
        words.add(String.valueOf((char) ('f' + topic)).repeat(3));
      }
    }
    if (tags.contains("topic0") || tags.contains("topic1")) {
      tags.add("early");
    }
    return Example.tagged(Input.ofText(String.join(" ", words)), tags);
  }
}
