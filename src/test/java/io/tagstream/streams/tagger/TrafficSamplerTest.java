package io.tagstream.streams.tagger;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.data.Input;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TrafficSamplerTest {
  private static final Input TEN_WORDS = Input.ofText("a ".repeat(10));

  private final TrafficSampler sampler = new TrafficSampler();

  private int take(Instant now) {
    return sampler.take(now).getOrDefault("m", List.of()).stream()
        .mapToInt(words -> words.length)
        .sum();
  }

  @Test
  void aFloodGivesOneBoundedSample() {
    IntStream.range(0, 50_000).forEach(request -> sampler.offer("m", 0, TEN_WORDS));
    assertThat(take(Instant.EPOCH)).isEqualTo(TrafficSampler.SAMPLE_WORDS);
    assertThat(take(Instant.EPOCH)).isZero();
    sampler.offer("m", 0, Input.ofText("a ".repeat(90_000)));
    assertThat(take(Instant.EPOCH)).isEqualTo(TrafficSampler.SAMPLE_WORDS);
  }

  @Test
  void longTokensFillASampleSooner() {
    Input blobs = Input.ofTokens(List.of("x".repeat(30_000), "y".repeat(30_000)));
    IntStream.range(0, 100).forEach(request -> sampler.offer("m", 0, blobs));
    assertThat(take(Instant.EPOCH)).isEqualTo(2);
  }

  @Test
  void aModelThatHasSeenMuchGetsASampleOnlyNowAndThen() {
    sampler.offer("m", TrafficSampler.MATURE_WORDS, TEN_WORDS);
    assertThat(take(Instant.EPOCH)).isZero();
    assertThat(take(Instant.EPOCH.plus(TrafficSampler.MATURE_INTERVAL).minusSeconds(1))).isZero();
    assertThat(take(Instant.EPOCH.plus(TrafficSampler.MATURE_INTERVAL))).isEqualTo(10);
  }
}
