package io.tagstream.eval;

import io.tagstream.data.Example;
import io.tagstream.data.Layer;
import io.tagstream.data.SpanLabel;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;

/**
 * How well hiding some tokens would hide the gold spans. Only letters and digits count. It scores
 * one mask, or several at once of which each hides a part of what the one before it does.
 */
public final class Masking {
  private final Map<String, SpanLabel> spanLabels = new HashMap<>();

  // By the number of masks that hide them: gold spans, all characters, and those in gold spans.
  private final long[] spans;
  private final long[] chars;
  private final long[] spanChars;

  /**
   * For each item with a label: its letters and digits, the masks that hide it, and whether it is
   * in a span.
   */
  private record Items(int[] chars, int[] masks, boolean[] inSpan) {}

  public Masking() {
    this(1);
  }

  Masking(int masks) {
    spans = new long[masks + 1];
    chars = new long[masks + 1];
    spanChars = new long[masks + 1];
  }

  /** Scores the spans that these labels mark. An empty prediction hides nothing. */
  public void add(Example gold, List<String> predicted) {
    if (gold.layers() != null) {
      add(gold, inAnyLayer(predicted, label -> true)::get);
      return;
    }
    add(gold, item -> !predicted.isEmpty() && !spanLabel(predicted.get(item)).isOutside());
  }

  /** The items in a span of any layer, given qualified labels and the types of span that count. */
  public static BitSet inAnyLayer(List<String> predicted, Predicate<String> types) {
    BitSet items = new BitSet();
    for (Layer layer : Layer.split(predicted).values()) {
      for (int item = 0; !layer.isClass() && item < layer.labels().size(); item++) {
        SpanLabel label = SpanLabel.of(String.valueOf(layer.labels().get(item)));
        if (!label.isOutside() && types.test(label.type())) {
          items.set(item);
        }
      }
    }
    return items;
  }

  public void add(Example gold, IntPredicate hidden) {
    addMasks(gold, item -> hidden.test(item) ? 1 : 0);
  }

  /**
   * Takes the number of masks that hide each item. Items with an unknown label count neither way.
   */
  void addMasks(Example gold, IntUnaryOperator hiddenBy) {
    List<Example> chains = gold.chains();
    int size = chains.isEmpty() ? 0 : gold.input().tokens().size();
    Items items = new Items(new int[size], new int[size], new boolean[size]);
    for (Example chain : chains) {
      addSpans(chain, hiddenBy, items);
    }
    for (int item = 0; item < size; item++) {
      chars[items.masks[item]] += items.chars[item];
      spanChars[items.masks[item]] += items.inSpan[item] ? items.chars[item] : 0;
    }
  }

  /** Counts one chain's spans, and fills in its items that have a label. */
  private void addSpans(Example gold, IntUnaryOperator hiddenBy, Items items) {
    List<String> tokens = gold.input().tokens();
    int all = spans.length - 1;
    int spanHiddenBy = all;
    SpanLabel previous = SpanLabel.OUTSIDE;
    for (int item = 0; item < tokens.size(); item++) {
      String name = gold.labels().get(item);
      SpanLabel label = name == null ? SpanLabel.OUTSIDE : spanLabel(name);
      if (!label.continues(previous)) {
        spans[spanHiddenBy] += previous.isOutside() ? 0 : 1;
        spanHiddenBy = all;
      }
      if (name != null) {
        items.chars[item] = lettersAndDigits(tokens.get(item));
        items.masks[item] = hiddenBy.applyAsInt(item);
      }
      if (!label.isOutside() && items.chars[item] > 0) {
        items.inSpan[item] = true;
        spanHiddenBy = Math.min(spanHiddenBy, items.masks[item]);
      }
      previous = label;
    }
    spans[spanHiddenBy] += previous.isOutside() ? 0 : 1;
  }

  private SpanLabel spanLabel(String name) {
    SpanLabel known = spanLabels.get(name);
    return known != null ? known : spanLabels.computeIfAbsent(name, SpanLabel::of);
  }

  private static int lettersAndDigits(String token) {
    int count = 0;
    for (int i = 0; i < token.length(); i++) {
      // The second half of a surrogate pair is no letter by itself.
      count += Character.isLetterOrDigit(token.codePointAt(i)) ? 1 : 0;
    }
    return count;
  }

  public boolean hasSpans() {
    return hiddenBy(spans, 0) > 0;
  }

  /** The share of gold spans with a letter or digit that the first mask does not hide. */
  public double leaked() {
    return leaked(1);
  }

  /** The same for any mask, numbered from 1. */
  double leaked(int mask) {
    return Counts.ratio(hiddenBy(spans, 0) - hiddenBy(spans, mask), hiddenBy(spans, 0));
  }

  /** The share of the hidden letters and digits that are in gold spans. */
  double precision(int mask) {
    return Counts.ratio(hiddenBy(spanChars, mask), hiddenBy(chars, mask));
  }

  /** The share of all letters and digits that are hidden. */
  double hidden(int mask) {
    return Counts.ratio(hiddenBy(chars, mask), hiddenBy(chars, 0));
  }

  /** How many are hidden by at least so many masks. */
  private static long hiddenBy(long[] counts, int masks) {
    return Arrays.stream(counts, masks, counts.length).sum();
  }
}
