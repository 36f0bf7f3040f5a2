package io.tagstream.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.tagstream.data.Example;
import io.tagstream.model.serving.Predictor;
import io.tagstream.model.serving.Replica;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.model.training.Model;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Measures the default learner on generated tasks of a given {@link Shape}. */
final class Scaling {
  private static final ModelSettings DEFAULTS = ModelSettings.of(Map.of());

  private Scaling() {}

  public static void main(String[] args) throws Exception {
    Worker.serve(
        Map.of(
            "work", given -> work(shape(given)),
            "heap", given -> heap(shape(given)),
            "updates", given -> updates(shape(given), given.get("count").asInt())));
  }

  private static Shape shape(JsonNode arguments) throws IOException {
    return Worker.JSON.treeToValue(arguments.get("shape"), Shape.class);
  }

  /** The models take turns, an example at a time. */
  private static Map<String, Object> work(Shape shape) throws Exception {
    List<Example> train = shape.generate(shape.examples(), 1);
    List<Example> test = shape.generate(shape.examples(), 2);
    List<Model> models = Stream.generate(() -> new Model(DEFAULTS)).limit(shape.models()).toList();
    Cost learn = Cost.of(() -> train.forEach(each -> models.forEach(model -> model.learn(each))));
    List<Predictor> predictors = models.stream().map(Model::predictor).toList();
    Cost tag =
        Cost.ofEach(test, each -> predictors.stream().map(p -> p.labels(each.input())).toList());
    return Map.of("learn", learn, "tag", tag, "features", models.get(0).summary().features());
  }

  /** The tagger is measured as it follows the learner by changes, and as it starts from a base. */
  private static Map<String, Object> heap(Shape shape) throws IOException {
    long empty = liveBytes();
    Model model = trained(shape);
    long withLearner = liveBytes();
    Replica started = new Replica(LiveTagger.version(model, true), 1);
    long withStarted = liveBytes();
    Replica following =
        new LiveTagger(new Model(DEFAULTS), shape.generate(shape.examples(), 1)).replica();
    long withAll = liveBytes();
    Reference.reachabilityFence(started);
    Reference.reachabilityFence(following);
    return Map.of(
        "learner", withLearner - empty,
        "started", withStarted - withLearner,
        "following", withAll - withStarted,
        "features", model.summary().features());
  }

  /** The costs of publishing and applying versions of one example each. */
  private static List<Map<String, Object>> updates(Shape shape, int count) throws Exception {
    Model model = trained(shape);
    Replica replica = new Replica(LiveTagger.version(model, true), 1);
    List<Map<String, Object>> updates = new ArrayList<>();
    for (Example example : shape.generate(count, 2)) {
      model.learn(example);
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      Cost publish = Cost.of(() -> model.publish(out, false));
      InputStream in = new ByteArrayInputStream(out.toByteArray());
      Cost apply = Cost.of(() -> replica.apply(in));
      updates.add(Map.of("publish", publish, "apply", apply, "size", out.size()));
    }
    return updates;
  }

  private static Model trained(Shape shape) {
    Model model = new Model(DEFAULTS);
    shape.generate(shape.examples(), 1).forEach(model::learn);
    return model;
  }

  private static long liveBytes() {
    System.gc();
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getCollectionUsage() != null)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
  }
}
