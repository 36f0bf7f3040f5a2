package io.tagstream.cli;

import static java.util.Objects.requireNonNullElse;

import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.RequestRecord;
import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.data.Refusal;
import io.tagstream.data.SpanLabel;
import io.tagstream.io.Predictions;
import io.tagstream.io.Records;
import io.tagstream.io.corpus.common.Entry;
import io.tagstream.model.serving.Predictor;
import io.tagstream.service.client.PredictionClient;
import io.tagstream.service.client.Result;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An example beside the labels or tags predicted for it. */
record ExamplePrediction(
    Example gold, List<String> predicted, @Nullable List<Map<String, Double>> marginals) {
  /** A reply with more marginals may not fit on its topic. */
  private static final int MAX_ITEMS_WITH_MARGINALS = 1_000;

  ExamplePrediction(Example gold, List<String> predicted) {
    this(gold, predicted, null);
  }

  /** Adds marginals, where the gold labels have spans and a reply can hold them. */
  static List<Result<ExamplePrediction>> withMarginals(
      PredictionClient client,
      @Nullable String model,
      List<Entry> entries,
      List<Result<ExamplePrediction>> results) {
    if (Result.successes(results).stream()
        .noneMatch(
            result ->
                result.gold.tags() == null
                    && SpanLabel.markSpans(
                        result.gold.labels().stream().filter(Objects::nonNull).toList()))) {
      return results;
    }
    Iterator<PredictionRecord> replies =
        client
            .tagEntries(
                entries,
                entry -> {
                  Input input = entry.example().input();
                  RequestRecord request = Records.record(input);
                  request.setModel(model == null ? entry.model() : model);
                  request.setMarginals(input.size() <= MAX_ITEMS_WITH_MARGINALS);
                  return request;
                })
            .iterator();
    Iterator<Result<ExamplePrediction>> inOrder = results.iterator();
    return Result.ofEach(
        entries,
        entry -> {
          PredictionRecord reply = replies.next();
          ExamplePrediction plain = inOrder.next().get();
          return new ExamplePrediction(plain.gold, plain.predicted, reply.getMarginals());
        });
  }

  static List<Result<ExamplePrediction>> predict(Predictor predictor, List<Entry> entries) {
    return Result.ofEach(
        entries,
        entry -> {
          Example gold = entry.example();
          return new ExamplePrediction(gold, predictor.labelsFor(gold));
        });
  }

  /**
   * Predicts through a client, with the named model or else each entry's own. A missing model fails
   * the whole batch.
   */
  static List<Result<ExamplePrediction>> predict(
      PredictionClient client,
      @Nullable String model,
      @Nullable Double threshold,
      List<Entry> entries) {
    List<PredictionRecord> replies =
        client.tagEntries(
            entries,
            entry -> {
              RequestRecord request = Records.record(entry.example().input());
              request.setThreshold(threshold);
              request.setModel(model == null ? entry.model() : model);
              return request;
            });
    for (PredictionRecord reply : replies) {
      if (reply.getStatus().equals(Predictions.NO_MODEL)) {
        throw new Refusal(reply.getError());
      }
    }
    Iterator<PredictionRecord> inOrder = replies.iterator();
    return Result.ofEach(
        entries,
        entry -> {
          PredictionRecord reply = inOrder.next();
          if (reply.getLabels() == null) {
            throw new Refusal(reply.getError());
          }
          Example gold = entry.example();
          if ((gold.tags() == null) != (reply.getTags() == null)) {
            throw new Refusal(
                gold.tags() == null
                    ? "the model gives tags, and the example has a label for each item"
                    : "the model gives a label for each item, and the example has tags");
          }
          return new ExamplePrediction(
              gold, requireNonNullElse(reply.getTags(), reply.getLabels()));
        });
  }

  /** From conlleval's input, where the gold labels come just before the predicted ones. */
  static List<Result<ExamplePrediction>> fromColumns(List<Entry> entries) {
    return Result.ofEach(
        entries,
        entry -> {
          Example row = entry.example();
          List<List<String>> columns = row.input().columns();
          if (columns.isEmpty() || row.isPartial()) {
            throw new Refusal("each row needs a token, a gold label and a predicted label");
          }
          Example gold = new Example(row.input(), new ArrayList<>(columns.get(columns.size() - 1)));
          return new ExamplePrediction(gold, row.labels().stream().map(String::valueOf).toList());
        });
  }
}
