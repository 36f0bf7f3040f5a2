package io.tagstream.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.tagstream.data.Example;
import io.tagstream.data.Request;
import io.tagstream.eval.Evaluation;
import io.tagstream.model.serving.Predictor;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.model.training.Model;
import io.tagstream.streams.review.UncertaintySampler;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** Streams a corpus past a model that learns only the sentences that are picked for labelling. */
public final class Review {
  /** The model's score after some of the stream. */
  private record Point(int seen, int labelled, double f1) {}

  /** Whether the sentence at a place in the stream gets its labels. */
  private interface Picking {
    boolean picks(Predictor served, Example example, int place);
  }

  private Review() {}

  public static void main(String[] arguments) throws Exception {
    Worker.serve(Map.of("stream", Review::stream));
  }

  private static List<Point> stream(JsonNode arguments) throws IOException {
    List<Example> train = new Examples(arguments.get("train").asText()).fresh();
    List<Example> test = new Examples(arguments.get("test").asText()).fresh();
    // Labels come back after each round, and the first is labelled whole to make a model.
    int round = arguments.get("round").asInt();
    int every = arguments.get("every").asInt();
    Picking picking = arguments.has("chance") ? atRandom(arguments) : byReview(arguments);
    Model model = new Model(ModelSettings.of(Map.of()));
    List<Point> points = new ArrayList<>();
    for (int from = 0; from < train.size(); from += round) {
      int to = Math.min(from + round, train.size());
      Predictor served = model.predictor();
      List<Example> picked =
          IntStream.range(from, to)
              .filter(place -> place < round || picking.picks(served, train.get(place), place))
              .mapToObj(
                  place ->
                      arguments.path("chance").asDouble() == 1
                          ? train.get(place)
                          : asFeedback(train.get(place), place))
              .toList();
      picked.forEach(model::learn);
      if (to % every == 0 || to == train.size()) {
        points.add(new Point(to, (int) model.examples(), f1(model, test)));
      }
    }
    return points;
  }

  /** Feedback reaches the learner with its request's id. */
  private static Example asFeedback(Example example, int place) {
    return new Example(example.input(), example.labels(), null, 1, Integer.toString(place), null);
  }

  private static Picking atRandom(JsonNode arguments) {
    Random random = new Random(arguments.get("seed").asLong());
    double chance = arguments.get("chance").asDouble();
    return (served, example, place) -> random.nextDouble() < chance;
  }

  private static Picking byReview(JsonNode arguments) {
    double share = Double.parseDouble(UncertaintySampler.SHARE.defaultValue());
    UncertaintySampler sampler =
        new UncertaintySampler(share, Long.parseLong(UncertaintySampler.BUDGET.defaultValue()));
    long apartMs = arguments.get("apart_ms").asLong();
    return (served, example, place) ->
        sampler.picks(served.predict(new Request(example.input())).confidence(), place * apartMs);
  }

  private static double f1(Model model, List<Example> test) {
    Predictor predictor = model.predictor();
    Evaluation scores = new Evaluation();
    test.forEach(example -> scores.add(example, predictor.labels(example.input())));
    return 100 * scores.total().f1();
  }
}
