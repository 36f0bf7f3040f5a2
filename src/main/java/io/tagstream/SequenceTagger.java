package io.tagstream;

import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.RequestRecord;
import io.tagstream.data.Refusal;
import io.tagstream.io.Predictions;
import io.tagstream.io.Records;
import io.tagstream.model.serving.Predictor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Function;

/**
 * Tags inputs. Any number of threads may share one. A bad input throws nothing: as on the topics,
 * its prediction has a status other than {@code ok}, and an {@code error}.
 */
public final class SequenceTagger {
  private final Function<RequestRecord, PredictionRecord> answers;

  SequenceTagger(Function<RequestRecord, PredictionRecord> answers) {
    this.answers = answers;
  }

  /**
   * Opens a model file, as {@code train} and {@code model export} write them.
   *
   * @throws IOException if it cannot be read, is damaged, or comes from a later release
   */
  public static SequenceTagger load(Path file) throws IOException {
    Predictor predictor = Trainer.read(file).predictor();
    return new SequenceTagger(record -> Predictions.answer(record, predictor::predict));
  }

  /** Tokenises raw text, and tags it. */
  public PredictionRecord tag(String text) {
    return tag(Records.textRequest(text));
  }

  /**
   * The same, with each token in a span whose probability of being in one is at least the
   * threshold. A low threshold misses less, and marks more by mistake.
   */
  public PredictionRecord tag(String text, double threshold) {
    RequestRecord request = Records.textRequest(text);
    request.setThreshold(threshold);
    return tag(request);
  }

  /** Answers any request. Its {@code model} is ignored. */
  public PredictionRecord tag(RequestRecord request) {
    PredictionRecord reply;
    try {
      reply = answers.apply(request);
    } catch (Refusal refusal) {
      reply = Predictions.failed(Predictions.ERROR, refusal.reason());
    }
    reply.setId(request.getId());
    return reply;
  }
}
