package io.tagstream.data;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An input to tag, and what is wanted beyond the labels. {@code pinned} is empty for no pins.
 *
 * @param threshold the probability from which an item is in a span, or a tag is given; null for the
 *     most probable labelling
 * @param spansOnly whether spans are all that is wanted, so that no probability need be computed
 */
public record Request(
    Input input,
    List<@Nullable String> pinned,
    int nbest,
    boolean marginals,
    boolean explain,
    boolean posteriorDecoding,
    int samples,
    long seed,
    @Nullable Double threshold,
    boolean spansOnly) {
  public Request {
    checkThreshold(threshold);
    if (threshold != null && posteriorDecoding) {
      throw new Refusal("give threshold or posterior decoding, not both");
    }
    if (!pinned.isEmpty()) {
      input.requireOnePerItem(pinned.size(), "pinned labels");
    }
    checkCount(nbest, input, "nbest");
    checkCount(samples, input, "samples");
    if (spansOnly && (nbest > 0 || samples > 0 || marginals || explain)) {
      throw new Refusal(
          "a request for spans alone cannot ask for nbest, samples, marginals or explain too");
    }
  }

  public Request(
      Input input,
      List<@Nullable String> pinned,
      int nbest,
      boolean marginals,
      boolean explain,
      boolean posteriorDecoding,
      int samples,
      long seed) {
    this(input, pinned, nbest, marginals, explain, posteriorDecoding, samples, seed, null);
  }

  public Request(
      Input input,
      List<@Nullable String> pinned,
      int nbest,
      boolean marginals,
      boolean explain,
      boolean posteriorDecoding,
      int samples,
      long seed,
      @Nullable Double threshold) {
    this(
        input,
        pinned,
        nbest,
        marginals,
        explain,
        posteriorDecoding,
        samples,
        seed,
        threshold,
        false);
  }

  public Request(Input input) {
    this(input, List.of(), 0, false, false, false, 0, 0);
  }

  /** This request with its raw text as one item, unless some other part of it refers to tokens. */
  public Request ofWholeText() {
    Text text = input.text();
    if (text == null
        || !text.isTokenised()
        || input.size() < 2
        || !pinned.isEmpty()
        || input.edges() != null
        || !input.columns().isEmpty()
        || !input.features().isEmpty()) {
      return this;
    }
    Input whole = Input.of(null, List.of(text.value()), null, null, input.context());
    return new Request(
        whole,
        pinned,
        nbest,
        marginals,
        explain,
        posteriorDecoding,
        samples,
        seed,
        threshold,
        spansOnly);
  }

  public static void checkThreshold(@Nullable Double threshold) {
    if (threshold != null && !(threshold >= 0 && threshold <= 1)) {
      throw new Refusal("threshold must be a probability from 0 to 1, not " + threshold);
    }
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
