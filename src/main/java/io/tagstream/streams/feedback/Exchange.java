package io.tagstream.streams.feedback;

import io.tagstream.avro.PredictionRecord;
import io.tagstream.data.Input;
import io.tagstream.data.Refusal;
import io.tagstream.data.Request;
import io.tagstream.io.Predictions;
import io.tagstream.io.Records;
import org.jspecify.annotations.Nullable;

/** A remembered request, with its prediction if that has come. */
public record Exchange(Request request, @Nullable PredictionRecord prediction) {
  /**
   * Leaves out a prediction of other tokens, which answered an earlier request with the same id.
   */
  static Exchange of(byte[] request, byte @Nullable [] prediction) {
    Request asked;
    try {
      asked = Records.request(Records.REQUESTS.decode(request));
    } catch (Refusal refusal) {
      throw refusal.at("its request was refused");
    }
    PredictionRecord reply = prediction == null ? null : Predictions.CODEC.decode(prediction);
    boolean answers =
        reply != null
            && (reply.getTokens() == null
                || isOf(reply, asked)
                || isOf(reply, asked.ofWholeText()));
    return new Exchange(asked, answers ? reply : null);
  }

  private static boolean isOf(PredictionRecord prediction, Request request) {
    return request.input().tokens().equals(prediction.getTokens());
  }

  /** The items that the model saw: a classifier takes a text whole. */
  public Input input() {
    Request whole = request.ofWholeText();
    return (prediction != null && isOf(prediction, whole) ? whole : request).input();
  }

  boolean mayBeOneItem() {
    return request.ofWholeText().input().size() < request.input().size();
  }
}
