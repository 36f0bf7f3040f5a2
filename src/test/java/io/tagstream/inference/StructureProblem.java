package io.tagstream.inference;

import io.tagstream.data.Edge;
import io.tagstream.data.Input;
import io.tagstream.data.Labels;
import io.tagstream.features.FeatureExtractor;
import io.tagstream.features.FeatureScales;
import io.tagstream.features.Features;
import io.tagstream.features.TypedEdges;
import io.tagstream.inference.chain.ChainScorer;
import io.tagstream.inference.chain.TransitionConstraints;
import io.tagstream.inference.graph.GraphInference;
import io.tagstream.inference.graph.GraphScorer;
import io.tagstream.inference.tagset.TagPairs;
import io.tagstream.inference.tagset.TagSetScorer;
import io.tagstream.math.Scratch;
import io.tagstream.weights.Weights;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A small structure under random weights, solved by listing every labelling. */
public final class StructureProblem {
  public final Labels labels;
  public final int hidden;
  public final Input input;
  public final Features features;
  public final Map<ChainProblem.Cell, Double> weights = new HashMap<>();
  public final List<int[]> paths = new ArrayList<>();

  /** Null but for a tag set. */
  public final TagPairs pairs;

  /** Each link's two ends, by its number. */
  public final Map<Integer, Edge> links = new TreeMap<>();

  private StructureProblem(
      int size,
      int labelCount,
      int hidden,
      List<Edge> edges,
      TagPairs pairs,
      double scale,
      Random random) {
    this.labels = new Labels(IntStream.range(0, labelCount).mapToObj(i -> "L" + i).toList());
    this.hidden = hidden;
    this.pairs = pairs;
    List<Map<String, Double>> numbers =
        IntStream.range(0, pairs == null ? size : 1)
            .mapToObj(item -> Map.of("f" + item, 1.0, "g", random.nextInt(1, 4) / 2.0))
            .toList();
    input = Input.of(null, null, null, numbers, Map.of("topic", "any")).withEdges(edges);
    FeatureExtractor extractor =
        new FeatureExtractor(
            new FeatureExtractor.Options("B", false, new TreeMap<>(), false, true),
            new FeatureScales());
    features =
        pairs == null
            ? extractor.extract(input, new Features())
            : extractor.extractPooled(input, new Features());
    if (pairs != null) {
      IntStream.range(0, pairs.count())
          .forEach(i -> links.put(i, new Edge(pairs.lesser()[i], pairs.greater()[i], "")));
    } else if (edges != null) {
      edges.forEach(edge -> links.put(links.size(), edge));
    } else {
      IntStream.range(1, size).forEach(item -> links.put(item, new Edge(item - 1, item, "")));
    }
    for (int number = 0; number < Math.pow(states(), size); number++) {
      int[] path = new int[size];
      for (int item = 0, rest = number; item < size; item++, rest /= states()) {
        path[item] = rest % states();
      }
      paths.add(path);
      for (ChainProblem.Cell cell : counts(path).keySet()) {
        weights.computeIfAbsent(
            cell, unused -> random.nextInt(-1 << 12, 1 << 12) * scale / (1 << 12));
      }
    }
  }

  public static StructureProblem chain(
      int size, int labels, int hidden, double scale, Random random) {
    return new StructureProblem(size, labels, hidden, null, null, scale, random);
  }

  /** A random forest with edges in either direction, and so many more edges that close cycles. */
  public static StructureProblem graph(
      int size, int labels, int hidden, int cycles, double scale, Random random) {
    List<Integer> order = new ArrayList<>(IntStream.range(0, size).boxed().toList());
    Collections.shuffle(order, random);
    List<Edge> edges = new ArrayList<>();
    Set<Set<Integer>> joined = new HashSet<>();
    for (int i = 1; i < size || (cycles > 0 && edges.size() < size - 1 + cycles); i++) {
      int later = i < size ? i : random.nextInt(1, size);
      int one = order.get(later);
      int other = order.get(random.nextInt(later));
      String type = "t" + random.nextInt(2);
      if ((cycles > 0 || random.nextInt(6) > 0) && joined.add(Set.of(one, other))) {
        edges.add(random.nextBoolean() ? new Edge(one, other, type) : new Edge(other, one, type));
      }
    }
    return new StructureProblem(size, labels, hidden, edges, null, scale, random);
  }

  public static StructureProblem tags(TagPairs pairs, double scale, Random random) {
    return new StructureProblem(pairs.tags(), pairs.tags(), 1, null, pairs, scale, random);
  }

  public int size() {
    return paths.get(0).length;
  }

  /** The choices at each item. */
  public int states() {
    return pairs == null ? labels.size() * hidden : 2;
  }

  /** What the code under test makes of it. */
  public Labellings labellings(GraphInference inference) {
    Weights rows =
        (key, value, scores, at) -> {
          for (int state = 0; state < labels.size() * hidden; state++) {
            scores[at + state] +=
                (float) (value * weights.getOrDefault(new ChainProblem.Cell(key, state), 0.0));
          }
        };
    Scorer scoring =
        pairs != null
            ? new TagSetScorer(rows, pairs, inference)
            : input.edges() != null
                ? new GraphScorer(rows, labels.size(), hidden, inference)
                : new ChainScorer(
                    rows,
                    new TransitionConstraints(labels, hidden, Set.of(), false),
                    new Scratch());
    return scoring.score(features, new Scratch());
  }

  /** The feature vector of a labelling. */
  public Map<ChainProblem.Cell, Double> counts(int[] path) {
    Map<ChainProblem.Cell, Double> counts = new LinkedHashMap<>();
    for (int item = 0; item < path.length; item++) {
      for (int i = 0; i < features.count(); i++) {
        boolean applies =
            pairs != null
                ? path[item] == 1
                : features.item(i) == item || features.item(i) == path.length;
        if (applies) {
          counts.merge(
              new ChainProblem.Cell(features.key(i), pairs != null ? item : path[item]),
              (double) features.value(i),
              Double::sum);
        }
      }
    }
    features
        .transitions()
        .forEach(
            step ->
                counts.put(
                    new ChainProblem.Cell(step.key(0, Features.Transition.START), path[0]), 1.0));
    links.forEach(
        (link, edge) -> {
          if (pairs == null) {
            counts.merge(
                new ChainProblem.Cell(key(link, path[edge.from()]), path[edge.to()]),
                1.0,
                Double::sum);
          } else if (path[edge.from()] == 1 && path[edge.to()] == 1) {
            counts.put(new ChainProblem.Cell(pairs.key(link), edge.to()), 1.0);
          }
        });
    return counts;
  }

  private long key(int link, int previous) {
    TypedEdges graph = features.graph();
    return graph == null
        ? features.transitions().get(0).key(link, previous)
        : graph.key(graph.names().indexOf(links.get(link).type()), previous);
  }

  public double score(int[] path) {
    double score = 0;
    for (Map.Entry<ChainProblem.Cell, Double> count : counts(path).entrySet()) {
      score += count.getValue() * weights.get(count.getKey());
    }
    return score;
  }

  public double bestScore() {
    return paths.stream().mapToDouble(this::score).max().orElseThrow();
  }

  /** A path's labels, without their hidden states. */
  public List<Integer> visible(int[] path) {
    return Arrays.stream(path).mapToObj(state -> state / hidden).toList();
  }
}
