package io.tagstream.math;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Arrays;
import java.util.Collections;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArithmeticTest {
  private static final int AT = 3;
  private static final float[] EXTREMES = {
    0f,
    -0f,
    Float.MIN_VALUE,
    -Float.MIN_NORMAL,
    Float.MAX_VALUE,
    -Float.MAX_VALUE,
    Float.NEGATIVE_INFINITY,
    1e-20f,
    -1e20f,
    VectorMath.EXP_FLOOR
  };

  private interface Call {
    void run(Arithmetic arithmetic, float[] to, float[] from, float[] matrix, int width);
  }

  private enum Operation {
    ADD((it, to, from, matrix, width) -> it.add(to, AT, from, 1, 0.37f, width)),
    ADD_DIFFERENCE(
        (it, to, from, matrix, width) -> it.addDifference(to, AT, from, 1, 5, 0.93f, -1.7f, width)),
    SCALE((it, to, from, matrix, width) -> it.scale(to, AT, 1.3f, width)),
    MULTIPLY((it, to, from, matrix, width) -> it.multiply(to, AT, from, 1, width)),
    EXP(
        (it, to, from, matrix, width) ->
            it.exp(to, AT, from, 1, VectorMath.max(from, 1, width), width)),
    MAX((it, to, from, matrix, width) -> to[AT] = it.max(from, 1, width)),
    RAISE((it, to, from, matrix, width) -> it.maxInto(to, AT, from, 1, -0.5f, width)),
    ADD_ROWS((it, to, from, matrix, width) -> addRows(it, to, width, false)),
    ADD_DECAYED_ROWS((it, to, from, matrix, width) -> addRows(it, to, width, true)),
    MAX_PLUS((it, to, from, matrix, width) -> it.maxPlus(to, AT, from, 1, matrix, width)),
    ADD_PRODUCT(
        (it, to, from, matrix, width) ->
            it.addProduct(to, AT, from, 1, Matrix.of(matrix, width, width))),
    ADD_BYTES(
        (it, to, from, matrix, width) -> {
          byte[] bytes = new byte[1 + width];
          new Random(width).nextBytes(bytes);
          it.addBytes(to, AT, bytes, 1, 0.37f, width);
        }),
    MAX_OF_SUMS(
        (it, to, from, matrix, width) ->
            it.maxOfSums(to, AT, AT + VectorMath.pad(width), from, width)),
    NEXT_AT_LEAST(
        (it, to, from, matrix, width) ->
            to[AT] = it.nextAtLeast(to, AT, from, 20, width / 3, width)),
    SUM_PRODUCT((it, to, from, matrix, width) -> it.sumProduct(to, AT, from, 1, matrix, width));

    private final Call call;

    Operation(Call call) {
      this.call = call;
    }
  }

  @ParameterizedTest
  @EnumSource
  void vectorAndScalarGiveTheSameBitsAndStayInTheirRow(Operation operation) {
    Random random = new Random(1);
    for (int width : new int[] {1, 2, 3, 7, 8, 9, 15, 16, 17, 31, 33, 100}) {
      int stride = VectorMath.pad(width);
      for (int round = 0; round < 30; round++) {
        double extremes = round % 3 * 0.2;
        float[] before = floats(random, 3 * stride, extremes);
        float[] from = floats(random, 2 * stride, extremes);
        float[] matrix = floats(random, width * stride, extremes);
        float[] expected = before.clone();
        float[] actual = before.clone();
        operation.call.run(new ScalarArithmetic(), expected, from, matrix, width);
        operation.call.run(new VectorArithmetic(), actual, from, matrix, width);
        System.arraycopy(before, AT + width, actual, AT + width, stride - width);
        assertThat(bits(actual)).as("width %d, round %d", width, round).isEqualTo(bits(expected));
      }
    }
  }

  @Test
  void productsOfSeveralVectorsEqualThoseOfEachAlone() {
    Random random = new Random(1);
    for (int width : new int[] {1, 8, 9, 17, 24, 25, 72, 100}) {
      int stride = VectorMath.pad(width);
      int length = VectorMath.pad(5);
      Matrix matrix =
          new Matrix(
              Collections.nCopies(5, floats(random, 9 * stride, 0)).toArray(float[][]::new),
              new int[] {stride, 0, 7 * stride, 3, 0},
              width);
      float[] vectors = floats(random, 4 * length, 0);
      float[] expected = floats(random, 4 * stride, 0);
      float[] actual = expected.clone();
      for (int i = 1; i < 4; i++) {
        new ScalarArithmetic().addProduct(expected, i * stride, vectors, i * length, matrix);
      }
      new VectorArithmetic().addThreeProducts(actual, stride, vectors, length, matrix);
      for (int at = 0; at < actual.length; at += stride) {
        assertThat(Arrays.copyOfRange(actual, at, at + width))
            .isEqualTo(Arrays.copyOfRange(expected, at, at + width));
      }
    }
  }

  @Test
  void adagradGivesTheSameBitsOnBothPaths() {
    Random random = new Random(1);
    for (int width = 1; width < 40; width++) {
      int plane = VectorMath.pad(width);
      float[] expected = new float[AT + 3 * plane];
      float[] actual = expected.clone();
      for (int step = 0; step < 5; step++) {
        float[] deltas = Arrays.copyOf(floats(random, width, 0), plane);
        AdaGradStep constants = new AdaGradStep(1.7f, 0.3f, 0.1f, 0.9f);
        new ScalarArithmetic().adagrad(expected, AT, plane, deltas, 0, width, constants);
        new VectorArithmetic().adagrad(actual, AT, plane, deltas, 0, width, constants);
      }
      assertThat(bits(actual)).isEqualTo(bits(expected));
      assertThat(actual[AT + width - 1]).isNotZero();
    }
  }

  @Test
  void expIsAsCloseAsAFloatAllows() {
    for (float x = 0; x > VectorMath.EXP_FLOOR; x -= 0.00731f) {
      assertThat(exp(x)).as("exp(%s)", x).isCloseTo(StrictMath.exp(x), withinPercentage(5e-5));
    }
    assertThat(exp(0)).isOne();
  }

  @ParameterizedTest
  @ValueSource(
      floats = {VectorMath.EXP_FLOOR - 1, -1e9f, -Float.MAX_VALUE, Float.NEGATIVE_INFINITY})
  void expIsZeroBelowItsFloor(float x) {
    assertThat(exp(x)).isZero();
  }

  private static double exp(float x) {
    float[] row = new float[VectorMath.pad(1)];
    row[0] = x;
    VectorMath.exp(row, 0, row, 0, 0, 1);
    return row[0];
  }

  private static float[] floats(Random random, int length, double extremes) {
    float[] values = new float[length];
    for (int i = 0; i < length; i++) {
      values[i] =
          random.nextDouble() < extremes
              ? EXTREMES[random.nextInt(EXTREMES.length)]
              : (float) random.nextGaussian(0, 15);
    }
    return values;
  }

  private static int[] bits(float[] values) {
    return IntStream.range(0, values.length).map(i -> Float.floatToIntBits(values[i])).toArray();
  }

  /** Adds two rows, and stops at an odd position. */
  private static void addRows(Arithmetic arithmetic, float[] to, int width, boolean decayed) {
    int stride = VectorMath.pad(width);
    Pages table = new Pages();
    int length = 4 * stride + 4;
    table.allocate(0, length, false, 0);
    System.arraycopy(floats(new Random(width), length, 0), 0, table.page(0), 0, length);
    int[] rows = {1, 2 * stride + 2, 0, 3, 0};
    float[] decays = {0, 0.7f, 0, 0, 0};
    float[] padded = to.clone();
    assertThat(
            decayed
                ? arithmetic.addAverages(padded, AT, table, rows, decays, 1, 5, width)
                : arithmetic.addRows(padded, AT, table, rows, 1, 5, width))
        .isEqualTo(3);
    System.arraycopy(padded, AT, to, AT, width);
  }
}
