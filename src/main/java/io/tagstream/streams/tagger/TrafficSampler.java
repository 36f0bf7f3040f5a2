package io.tagstream.streams.tagger;

import static java.util.Objects.requireNonNullElse;

import io.tagstream.data.Input;
import io.tagstream.vectors.WordIds;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a bounded sample of the inputs to each model that learns from its traffic. A reply waits
 * only for its tokens to be put on a list.
 */
public final class TrafficSampler {
  /** A sample is the first so many words that come after the last was taken. */
  static final int SAMPLE_WORDS = 10_000;

  /** A model that has seen so many words needs only to keep up with change. */
  static final long MATURE_WORDS = 1_000_000;

  static final Duration MATURE_INTERVAL = Duration.ofMinutes(5);

  /** A longer token counts as more words, so that a sample is bounded in bytes too. */
  private static final int CHARS_PER_WORD = 6;

  private final Map<String, Sample> samples = new ConcurrentHashMap<>();

  private static final class Sample {
    final List<List<String>> inputs = new ArrayList<>();
    int words;
    boolean mature;
    @Nullable Instant due;

    void add(List<String> tokens) {
      List<String> kept = new ArrayList<>();
      for (int i = 0; i < tokens.size() && words < SAMPLE_WORDS; i++) {
        String token = tokens.get(i);
        kept.add(token.substring(0, Math.min(token.length(), SAMPLE_WORDS)));
        words += Math.max(1, token.length() / CHARS_PER_WORD);
      }
      inputs.add(kept);
    }
  }

  void offer(String model, long wordsSeen, Input input) {
    samples.compute(
        model,
        (name, before) -> {
          Sample sample = before == null ? new Sample() : before;
          sample.mature = wordsSeen >= MATURE_WORDS;
          if (sample.words < SAMPLE_WORDS && !input.tokens().isEmpty()) {
            sample.add(input.tokens());
          }
          return sample;
        });
  }

  /** Takes the samples that are due, by model, as {@link WordIds}. For one thread. */
  public Map<String, List<int[]>> take(Instant now) {
    Map<String, List<int[]>> taken = new TreeMap<>();
    for (String model : samples.keySet()) {
      List<List<String>> inputs = new ArrayList<>();
      samples.computeIfPresent(
          model,
          (name, sample) -> {
            Instant due =
                requireNonNullElse(sample.due, sample.mature ? now.plus(MATURE_INTERVAL) : now);
            sample.due = due;
            if (now.isBefore(due)) {
              return sample;
            }
            inputs.addAll(sample.inputs);
            return null;
          });
      if (!inputs.isEmpty()) {
        taken.put(
            model, inputs.stream().map(tokens -> WordIds.of(Input.ofTokens(tokens))).toList());
      }
    }
    return taken;
  }
}
