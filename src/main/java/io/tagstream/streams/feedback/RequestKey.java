package io.tagstream.streams.feedback;

import io.tagstream.data.Limits;
import io.tagstream.data.ModelName;
import io.tagstream.data.Refusal;
import org.jspecify.annotations.Nullable;

/** Identifies the request that feedback is about. */
record RequestKey(String model, String id) {
  static RequestKey of(@Nullable String model, String id) {
    Limits.check(id.length(), Limits.ID_CHARS, "characters in an id");
    return new RequestKey(ModelName.of(model), id);
  }

  static RequestKey decode(String encoded) {
    int slash = encoded.indexOf('/');
    return new RequestKey(encoded.substring(0, slash), encoded.substring(slash + 1));
  }

  /** Unambiguous, since no model's name has a slash. */
  String encode() {
    return model + "/" + id;
  }

  @Override
  public String toString() {
    return "request " + Refusal.quote(id) + " of model " + model;
  }
}
