package io.tagstream.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.tagstream.data.Example;
import io.tagstream.eval.Counts;
import io.tagstream.eval.Evaluation;
import io.tagstream.eval.PairedF1;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.model.training.Model;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Scores a model and a challenger on a stream, as the service does. */
final class Challenge {
  private final List<Example> corpus;

  private Challenge(String file) throws IOException {
    corpus = new Examples(file).fresh();
  }

  public static void main(String[] args) throws Exception {
    Worker.serve(Map.of("intervals", new Challenge(args[0])::intervals));
  }

  /** The interval after each of some counts of new examples, for one seeded order of the corpus. */
  private List<List<Double>> intervals(JsonNode given) {
    List<Example> stream = new ArrayList<>(corpus);
    long seed = given.get("seed").asLong();
    Collections.shuffle(stream, new Random(seed));
    Model model = new Model(ModelSettings.of(Map.of("seed", Long.toString(2 * seed))));
    Model challenger =
        new Model(
            ModelSettings.of(
                Map.of(
                    "seed",
                    Long.toString(2 * seed + 1),
                    "vectors",
                    given.get("vectors").asText())));
    int kept = given.get("kept").asInt();
    stream.subList(0, kept).forEach(model::learn);
    stream.subList(0, kept).forEach(challenger::learn);
    PairedF1 scores = new PairedF1();
    List<List<Double>> intervals = new ArrayList<>();
    int seen = 0;
    for (JsonNode count : given.get("counts")) {
      for (; seen < count.asInt(); seen++) {
        Example example = stream.get(kept + seen);
        scores.add(scoreAndLearn(model, example), scoreAndLearn(challenger, example));
      }
      intervals.add(scores.interval());
    }
    return intervals;
  }

  private static Counts scoreAndLearn(Model model, Example example) {
    Evaluation scores = new Evaluation();
    scores.add(example, model.predictAndLearn(example));
    return scores.total();
  }
}
