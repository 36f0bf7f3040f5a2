package io.tagstream.bench;

import io.tagstream.data.Example;
import io.tagstream.data.Request;
import io.tagstream.math.VectorMath;
import io.tagstream.model.serving.Predictor;
import io.tagstream.model.settings.Algorithm;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.model.training.Model;
import io.tagstream.service.config.Config;
import java.util.List;
import java.util.Map;

/** Times tagstream without Kafka. Arguments: the training file, the test file, and KEY=VALUEs. */
final class Core {
  private final Examples train;
  private final Examples test;
  private final ModelSettings settings;
  private Predictor predictor;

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
            "learners", unused -> Algorithm.titles(),
            "learn", unused -> core.learn(),
            "labels", unused -> Cost.ofEach(core.test.freshInputs(), core.predictor::labels),
            "predict", unused -> core.predict(),
            "answers", unused -> core.answers()));
  }

  private Cost learn() throws Exception {
    List<Example> examples = train.fresh();
    // Or the first collection would be charged with copying the corpus.
    System.gc();
    Model model = new Model(settings);
    Cost cost = Cost.of(() -> examples.forEach(model::learn));
    predictor = model.predictor();
    return cost;
  }

  private Cost predict() throws Exception {
    return Cost.ofEach(test.freshInputs(), input -> predictor.predict(new Request(input)));
  }

  private List<List<String>> answers() {
    return test.freshInputs().stream().map(predictor::labels).toList();
  }
}
