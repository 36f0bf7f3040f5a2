package io.tagstream.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.data.Request;
import io.tagstream.math.VectorMath;
import io.tagstream.model.serving.Predictor;
import io.tagstream.model.settings.Algorithm;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.model.training.Model;
import io.tagstream.service.config.Config;
import io.tagstream.weights.FoldedWeights;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Times tagstream without Kafka. Arguments: the training file, the test file, and KEY=VALUEs. */
final class Core {
  private final Examples train;
  private final Examples test;
  private final ModelSettings settings;
  private Model model;
  private Predictor fixed;
  private LiveTagger live;

  /** A pass over the test set, with the words that it scored from the cache. */
  private record Pass(double seconds, long bytes, long words, long hits) {}

  private Core(String[] args) throws Exception {
    train = new Examples(args[0]);
    test = new Examples(args[1]);
    Config config = new Config();
    for (String setting : List.of(args).subList(2, args.length)) {
      String[] parts = setting.split("=", 2);
      config.set(parts[0], parts[1]);
    }
    settings = config.modelSettings().apply("default");
  }

  public static void main(String[] args) throws Exception {
    Core core = new Core(args);
    Worker.serve(
        Map.of(
            "platform",
            unused -> "JDK " + Runtime.version().feature() + ", " + VectorMath.describe(),
            "learners",
            unused -> Algorithm.titles(),
            "learn",
            unused -> core.learn(),
            "labels",
            core::labels,
            "predict",
            core::predict,
            "answers",
            unused -> core.answers()));
  }

  private Cost learn() throws Exception {
    List<Example> examples = train.fresh();
    // Or the first collection would be charged with copying the corpus.
    System.gc();
    model = new Model(settings);
    Cost cost = Cost.of(() -> examples.forEach(model::learn));
    fixed = model.predictor();
    return cost;
  }

  private Pass labels(JsonNode arguments) throws Exception {
    if (arguments.has("cache")) {
      fixed = model.predictor();
    }
    return pass(fixed, fixed::labels, arguments);
  }

  private Pass predict(JsonNode arguments) throws Exception {
    if (live == null) {
      live = new LiveTagger(new Model(settings), train.fresh());
    } else if (arguments.has("cache")) {
      live.publish();
    }
    return pass(live.predictor(), input -> live.replica().predict(new Request(input)), arguments);
  }

  /**
   * With the argument "cache", the predictor is new; if that is "warm", it tags other text first.
   */
  private Pass pass(Predictor predictor, Function<Input, ?> work, JsonNode arguments)
      throws Exception {
    if (arguments.path("cache").asText().equals("warm")) {
      train.freshInputs().forEach(work::apply);
    }
    FoldedWeights.Counts before = predictor.wordCounts();
    Cost cost = Cost.ofEach(test.freshInputs(), work);
    FoldedWeights.Counts after = predictor.wordCounts();
    return new Pass(
        cost.seconds(), cost.bytes(), after.words() - before.words(), after.hits() - before.hits());
  }

  private List<List<String>> answers() {
    return test.freshInputs().stream().map(fixed::labels).toList();
  }
}
