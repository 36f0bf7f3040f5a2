package io.tagstream.eval;

import io.tagstream.data.Chunk;
import io.tagstream.data.Example;
import io.tagstream.data.SpanLabel;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** How well hiding some tokens would hide the gold spans. Only letters and digits count. */
public final class Masking {
  private long spans;
  private long leakedSpans;
  private long chars;
  private long hiddenChars;
  private long rightlyHiddenChars;

  /** Scores the spans that these labels mark. An empty prediction hides nothing. */
  public void add(Example gold, List<String> predicted) {
    add(gold, item -> !predicted.isEmpty() && !SpanLabel.of(predicted.get(item)).isOutside());
  }

  /** Items with an unknown label count neither way. */
  public void add(Example gold, IntPredicate hidden) {
    List<String> tokens = gold.input().tokens();
    if (gold.tags() != null || tokens.isEmpty()) {
      return;
    }
    boolean[] secret = new boolean[tokens.size()];
    long[] counts =
        tokens.stream()
            .mapToLong(token -> token.codePoints().filter(Character::isLetterOrDigit).count())
            .toArray();
    for (Chunk span : gold.spans()) {
      Arrays.fill(secret, span.start(), span.end(), true);
      spans++;
      leakedSpans +=
          IntStream.range(span.start(), span.end())
                  .anyMatch(item -> counts[item] > 0 && !hidden.test(item))
              ? 1
              : 0;
    }
    for (int item = 0; item < counts.length; item++) {
      long count = gold.labels().get(item) == null ? 0 : counts[item];
      chars += count;
      if (hidden.test(item)) {
        hiddenChars += count;
        rightlyHiddenChars += secret[item] ? count : 0;
      }
    }
  }

  public boolean hasSpans() {
    return spans > 0;
  }

  /** The share of gold spans with a letter or digit that is not hidden. */
  public double leaked() {
    return Counts.ratio(leakedSpans, spans);
  }

  /** The share of the hidden letters and digits that are in gold spans. */
  public double precision() {
    return Counts.ratio(rightlyHiddenChars, hiddenChars);
  }

  /** The share of all letters and digits that are hidden. */
  public double hidden() {
    return Counts.ratio(hiddenChars, chars);
  }
}
