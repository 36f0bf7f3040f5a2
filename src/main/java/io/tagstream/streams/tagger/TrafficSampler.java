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
 * only for its input to be put on a list.
 */
public final class TrafficSampler {
  /** A sample is the first so many words that come after the last was taken. */
  static final int SAMPLE_WORDS = 10_000;

  /** A model that has seen so many words needs only to keep up with change. */
  static final long MATURE_WORDS = 1_000_000;

  static final Duration MATURE_INTERVAL = Duration.ofMinutes(5);

  private final Map<String, Sample> samples = new ConcurrentHashMap<>();

  private static final class Sample {
    final List<Input> inputs = new ArrayList<>();
    int words;
    boolean mature;
    @Nullable Instant due;
  }

  void offer(String model, long wordsSeen, Input input) {
    samples.compute(
        model,
        (name, before) -> {
          Sample sample = before == null ? new Sample() : before;
          sample.mature = wordsSeen >= MATURE_WORDS;
          if (sample.words < SAMPLE_WORDS && !input.tokens().isEmpty()) {
            sample.inputs.add(input);
            // A classifier's lone item is a whole text.
            sample.words +=
                input.size() > 1 ? input.size() : 1 + input.tokens().get(0).length() / 5;
          }
          return sample;
        });
  }

  /** Takes the samples that are due, by model, as {@link WordIds}. For one thread. */
  public Map<String, List<int[]>> take(Instant now) {
    Map<String, List<int[]>> taken = new TreeMap<>();
    for (String model : samples.keySet()) {
      List<Input> inputs = new ArrayList<>();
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
        taken.put(model, inputs.stream().map(TrafficSampler::firstWords).toList());
      }
    }
    return taken;
  }

  private static int[] firstWords(Input input) {
    List<String> tokens = input.tokens();
    String first = tokens.get(0);
    List<String> start =
        tokens.size() == 1
            ? List.of(first.substring(0, Math.min(first.length(), SAMPLE_WORDS)))
            : tokens.subList(0, Math.min(tokens.size(), SAMPLE_WORDS));
    return WordIds.of(Input.ofTokens(start));
  }
}
