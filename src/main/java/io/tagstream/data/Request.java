package io.tagstream.data;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An input to tag, and what is wanted beyond the labels. {@code pinned} is empty for no pins. */
public record Request(
    Input input,
    List<@Nullable String> pinned,
    int nbest,
    boolean marginals,
    boolean explain,
    boolean posteriorDecoding,
    int samples,
    long seed) {

  public Request {
    if (!pinned.isEmpty()) {
      input.requireOnePerItem(pinned.size(), "pinned labels");
    }
    checkCount(nbest, input, "nbest");
    checkCount(samples, input, "samples");
  }

  public Request(Input input) {
    this(input, List.of(), 0, false, false, false, 0, 0);
  }

  private static void checkCount(int count, Input input, String field) {
    if (count < 0 || count > Limits.ALTERNATIVES) {
      throw new Refusal(field + " must be from 0 to " + Limits.ALTERNATIVES + ", not " + count);
    }
    Limits.check(
        (long) count * input.size(),
        Limits.REPLY_ENTRIES,
        "labels in the reply (items times " + field + ")");
  }
}
