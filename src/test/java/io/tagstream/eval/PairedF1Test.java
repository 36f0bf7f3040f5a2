package io.tagstream.eval;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PairedF1Test {
  /**
   * An example of three spans, each of which a model finds with some probability, or else gets
   * wrong.
   */
  private static Counts answer(Random random, double skill) {
    return new Counts(3, 3, random.doubles(3).filter(luck -> luck < skill).count());
  }

  /** The share of runs whose interval misses the true difference. */
  private static double missed(int examples, double advantage) {
    Random random = new Random(1);
    int runs = 2_000;
    int misses = 0;
    for (int run = 0; run < runs; run++) {
      PairedF1 scores = new PairedF1();
      for (int i = 0; i < examples; i++) {
        // Hard examples are hard for both.
        double skill = 0.4 + 0.5 * random.nextDouble();
        scores.add(answer(random, skill), answer(random, skill + advantage));
      }
      misses +=
          scores.interval().get(0) > advantage || scores.interval().get(1) < advantage ? 1 : 0;
    }
    return (double) misses / runs;
  }

  @ParameterizedTest
  @CsvSource({"1, 0, 0", "5, 0, 0", "20, 0, 0.02", "300, 0, 0.035", "300, 0.05, 0.035"})
  void theIntervalMissesTheTruthInAboutOneRunOfTwenty(
      int examples, double advantage, double atLeast) {
    assertThat(missed(examples, advantage)).isBetween(atLeast, 0.062);
  }

  @Test
  void withoutExamplesAnythingIsPossible() {
    assertThat(new PairedF1().interval()).containsExactly(-1.0, 1.0);
  }
}
