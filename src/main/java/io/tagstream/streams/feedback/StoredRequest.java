package io.tagstream.streams.feedback;

import io.tagstream.avro.PredictionRecord;
import io.tagstream.data.Input;
import io.tagstream.data.Refusal;
import io.tagstream.data.Request;
import io.tagstream.io.Predictions;
import io.tagstream.io.Records;
import org.jspecify.annotations.Nullable;

/** A request read from the {@link RequestStore}, with its prediction if that has arrived. */
record StoredRequest(Request request, @Nullable PredictionRecord prediction) {
  /**
   * Leaves out a prediction of other tokens, which answered an earlier request with the same id.
   */
  static StoredRequest decode(byte[] request, byte @Nullable [] prediction) {
    Request decoded;
    try {
      decoded = Records.request(Records.REQUESTS.decode(request));
    } catch (Refusal refusal) {
      throw refusal.at("its request was refused");
    }
    PredictionRecord reply = prediction == null ? null : Predictions.CODEC.decode(prediction);
    boolean matches =
        reply != null
            && (reply.getTokens() == null
                || Predictions.taggedInput(decoded, reply).tokens().equals(reply.getTokens()));
    return new StoredRequest(decoded, matches ? reply : null);
  }

  Input taggedInput() {
    return prediction == null ? request.input() : Predictions.taggedInput(request, prediction);
  }

  /** Whether a classifier would read the request's several tokens as one item. */
  boolean mayBeOneItem() {
    return request.ofWholeText().input().size() < request.input().size();
  }
}
