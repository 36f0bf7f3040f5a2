package io.tagstream.inference;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.math.Scratch;
import io.tagstream.math.VectorMath;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PrunedViterbiStepTest {
  private static final float FORBIDDEN = Float.NEGATIVE_INFINITY;

  @ParameterizedTest
  @CsvSource({"40, 0", "40, 0.3", "73, 0.9", "35, 0.99"})
  void aPrunedStepEqualsTheFullOne(int labels, double forbiddenShare) {
    Random random = new Random(labels);
    int stride = VectorMath.pad(labels);
    for (int round = 0; round < 200; round++) {
      // With tenths, sums that should tie differ by their rounding.
      float unit = round % 4 < 2 ? 1 : 0.1f;
      float[] scores = new float[labels * stride];
      float[] prefixes = new float[2 * stride];
      for (int previous = 0; previous < labels; previous++) {
        prefixes[previous] = random.nextInt(9) == 0 ? FORBIDDEN : random.nextInt(1 + round) * unit;
        for (int label = 0; label < labels; label++) {
          boolean guarded = label % 2 == 1 || round % 2 == 1;
          scores[previous * stride + label] =
              guarded && random.nextDouble() < forbiddenShare
                  ? FORBIDDEN
                  : (random.nextInt(7) - 3) * unit;
        }
      }
      new PrunedViterbiStep(new PairScores(scores, labels, new Scratch()), labels)
          .step(prefixes, stride);
      for (int label = 0; label < labels; label++) {
        float best = FORBIDDEN;
        for (int previous = 0; previous < labels; previous++) {
          best = Math.max(best, prefixes[previous] + scores[previous * stride + label]);
        }
        assertThat(prefixes[stride + label]).isEqualTo(best);
      }
    }
  }
}
