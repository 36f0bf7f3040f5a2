package io.tagstream.math;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExponentialsTest {
  private final Random random = new Random(1);

  /** Sizes come and go as they do on a thread that serves several models. */
  @Test
  void thoseThatBuildOnEarlierOnesHaveTheBitsOfNewOnes() {
    Scratch reused = new Scratch();
    for (int size : new int[] {5, 22, 17, 16, 3, 40, 1}) {
      float[] matrix = new float[size * VectorMath.pad(size)];
      for (int step = 0; step < 200; step++) {
        change(matrix, size);

        Exponentials actual = reused.reset().exponentials(matrix, size);

        Exponentials expected = new Scratch().exponentials(matrix, size);
        assertThat(actual.shift()).isEqualTo(expected.shift());
        assertThat(matrixIn(actual.forward(), size)).isEqualTo(matrixIn(expected.forward(), size));
        assertThat(matrixIn(actual.backward(), size))
            .isEqualTo(matrixIn(expected.backward(), size));
      }
    }
  }

  /** The largest is too large to be kept. */
  @ParameterizedTest
  @ValueSource(ints = {1, 16, 22, 520})
  void twoAtOnceEachHoldTheirOwnMatrixAndItsTranspose(int size) {
    int stride = VectorMath.pad(size);
    float[][] matrices = new float[2][size * stride];
    for (int i = 0; i < 6 * size; i++) {
      change(matrices[i % 2], size);
    }
    Scratch scratch = new Scratch();

    Exponentials[] both = {
      scratch.exponentials(matrices[0], size), scratch.exponentials(matrices[1], size)
    };

    for (int i = 0; i < 1_000; i++) {
      Exponentials made = both[i % 2];
      int row = random.nextInt(size);
      int column = random.nextInt(size);
      float forward = made.forward()[row * stride + column];
      assertThat((double) forward)
          .isCloseTo(
              StrictMath.exp(matrices[i % 2][row * stride + column] - made.shift()),
              withinPercentage(1e-4));
      assertThat(made.backward()[column * stride + row]).isEqualTo(forward);
    }
  }

  /** Sets one cell, which is now and then the greatest, or forbidden. */
  private void change(float[] matrix, int size) {
    matrix[random.nextInt(size) * VectorMath.pad(size) + random.nextInt(size)] =
        size > 1 && random.nextInt(10) == 0
            ? Float.NEGATIVE_INFINITY
            : (float) random.nextGaussian(0, 3);
  }

  private static float[] matrixIn(float[] padded, int size) {
    return Arrays.copyOf(padded, size * VectorMath.pad(size));
  }
}
