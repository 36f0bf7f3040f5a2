package io.tagstream.streams.feedback;

import io.tagstream.data.Limits;
import io.tagstream.data.ModelName;
import io.tagstream.data.Refusal;
import org.jspecify.annotations.Nullable;

/** What feedback knows a request by. */
public record RequestName(String model, String id) {
  static RequestName of(@Nullable String model, String id) {
    Limits.check(id.length(), Limits.ID_CHARS, "characters in an id");
    return new RequestName(ModelName.of(model), id);
  }

  static RequestName parse(String key) {
    int slash = key.indexOf('/');
    return new RequestName(key.substring(0, slash), key.substring(slash + 1));
  }

  /** Unambiguous, since no model's name has a slash. */
  String key() {
    return model + "/" + id;
  }

  @Override
  public String toString() {
    return "request " + Refusal.quote(id) + " of model " + model;
  }
}
