package io.tagstream.io.corpus.common;

import io.tagstream.avro.RequestRecord;
import io.tagstream.data.Example;
import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import java.util.Arrays;
import java.util.Locale;

/** An entry that was already found bad when it was cut. */
public record RefusedEntry(long line, byte[] rawBytes, String cause) implements Entry {
  private static final int EXCERPT_BYTES = 1_000;

  public static RefusedEntry tooLong(Line first) {
    return pastLimit(first, "bytes in one sequence", Limits.RECORD_BYTES);
  }

  /** Keeps only the start of the entry. */
  public static RefusedEntry pastLimit(Line first, String what, int limit) {
    return new RefusedEntry(
        first.number(),
        Arrays.copyOf(first.bytes(), Math.min(first.bytes().length, EXCERPT_BYTES)),
        String.format(Locale.ROOT, "too many %s: the limit is %,d", what, limit));
  }

  @Override
  public Example example() {
    throw new Refusal(cause);
  }

  @Override
  public RequestRecord request() {
    throw new Refusal(cause);
  }
}
