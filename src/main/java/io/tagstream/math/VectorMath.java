package io.tagstream.math;

/**
 * Arithmetic on rows of floats. Every row is padded to a multiple of {@link #BLOCK}; an operation
 * may read and overwrite that padding, so callers never rely on what it holds.
 */
public final class VectorMath {
  /** Floats in the widest vector used. Twice as many are no quicker on rows this short. */
  public static final int BLOCK = 8;

  /** {@link #exp} gives zero below this, which keeps slow subnormal numbers rare. */
  static final float EXP_FLOOR = -60f;

  private static final double NEGLIGIBLE_EXPONENT = -40;
  private static final int SQRT_HALF_BITS = 0x3F3504F3;
  private static final float LN2 = 0.6931472f;

  private static final boolean HAS_MODULE =
      ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent();
  private static final boolean VECTOR = HAS_MODULE && !Boolean.getBoolean("tagstream.scalar");
  private static final Arithmetic ARITHMETIC =
      VECTOR ? new VectorArithmetic() : new ScalarArithmetic();

  private VectorMath() {}

  /** Which path is in use and, for the slow one, why. */
  public static String describe() {
    if (VECTOR) {
      return "vector, " + VectorArithmetic.LANES * Float.SIZE + " bits";
    }
    return HAS_MODULE
        ? "scalar, as -Dtagstream.scalar asks"
        : "scalar; --add-modules jdk.incubator.vector is faster";
  }

  /** The length of a row that holds this many floats. */
  public static int pad(int width) {
    return (width + BLOCK - 1) & -BLOCK;
  }

  /** {@code to += from * factor}. */
  public static void add(float[] to, int at, float[] from, int start, float factor, int width) {
    ARITHMETIC.add(to, at, from, start, factor, width);
  }

  /** {@code to += (from[start..] - from[second..] * decay) * factor}. */
  public static void addDifference(
      float[] to,
      int at,
      float[] from,
      int start,
      int second,
      float decay,
      float factor,
      int width) {
    ARITHMETIC.addDifference(to, at, from, start, second, decay, factor, width);
  }

  /**
   * Adds the rows of a table that lie at the positions {@code rows[from]} to {@code rows[end - 1]},
   * in order. It stops at an odd position.
   *
   * @return the index at which it stopped
   */
  public static int addRows(
      float[] to, int at, Pages table, int[] rows, int from, int end, int width) {
    return ARITHMETIC.addRows(to, at, table, rows, from, end, width);
  }

  /** The same, with each row less its decay times the padded row that follows it. */
  public static int addAverages(
      float[] to, int at, Pages table, int[] rows, float[] decays, int from, int end, int width) {
    return ARITHMETIC.addAverages(to, at, table, rows, decays, from, end, width);
  }

  /** {@code to = max(to, from + addend)}. */
  public static void maxInto(float[] to, int at, float[] from, int start, float addend, int width) {
    ARITHMETIC.maxInto(to, at, from, start, addend, width);
  }

  /** {@code values[at..] = max(values[at..], values[start..] + addends)}. */
  public static void maxOfSums(float[] values, int at, int start, float[] addends, int width) {
    ARITHMETIC.maxOfSums(values, at, start, addends, width);
  }

  /**
   * The first index from one on at which a value and its addend reach the bound, or the width if
   * there is none. It may read a {@link #BLOCK} beyond the width.
   */
  public static int nextAtLeast(
      float[] values, int at, float[] addends, float bound, int from, int width) {
    return ARITHMETIC.nextAtLeast(values, at, addends, bound, from, width);
  }

  /** {@code values *= factor}. */
  public static void scale(float[] values, int at, float factor, int width) {
    ARITHMETIC.scale(values, at, factor, width);
  }

  /** {@code to *= from}. */
  public static void multiply(float[] to, int at, float[] from, int start, int width) {
    ARITHMETIC.multiply(to, at, from, start, width);
  }

  /** {@code to = exp(from - shift)}, for a shift that is at least every value. */
  public static void exp(float[] to, int at, float[] from, int start, float shift, int width) {
    ARITHMETIC.exp(to, at, from, start, shift, width);
  }

  /** {@code to[j] = max over i of vector[i] + matrix[i][j]}, for a square matrix of padded rows. */
  public static void maxPlus(
      float[] to, int at, float[] vector, int start, float[] matrix, int size) {
    ARITHMETIC.maxPlus(to, at, vector, start, matrix, size);
  }

  /** {@code to[j] = sum over i of vector[i] * matrix[i][j]}, for a square matrix of padded rows. */
  public static void sumProduct(
      float[] to, int at, float[] vector, int start, float[] matrix, int size) {
    ARITHMETIC.sumProduct(to, at, vector, start, matrix, size);
  }

  /**
   * For so many padded vectors, each with a padded row of its own: {@code to[j] += vector[i] *
   * matrix[i][j]} for each {@code i} in turn.
   */
  public static void addProducts(
      float[] to, int at, float[] vectors, int start, int count, Matrix matrix) {
    int stride = pad(matrix.width());
    int length = pad(matrix.rows().length);
    int i = 0;
    for (; i + 3 <= count; i += 3) {
      ARITHMETIC.addThreeProducts(to, at + i * stride, vectors, start + i * length, matrix);
    }
    for (; i < count; i++) {
      ARITHMETIC.addProduct(to, at + i * stride, vectors, start + i * length, matrix);
    }
  }

  /** {@code to += from * factor}. It touches no padding. */
  public static void addBytes(float[] to, int at, byte[] from, int start, float factor, int width) {
    ARITHMETIC.addBytes(to, at, from, start, factor, width);
  }

  /**
   * An AdaGrad step for each of a padded row of deltas, whose padding must be zero. The row has a
   * plane of weights, then one of their distances from the average, then one of squared gradients.
   */
  public static void adagrad(
      float[] row, int at, float[] deltas, int start, int width, AdaGradStep step) {
    ARITHMETIC.adagrad(row, at, pad(width), deltas, start, width, step);
  }

  /** Scales values to an L2 norm of 1, unless all are zero. It needs no padding. */
  public static void normalise(float[] values, int at, int width) {
    float squares = 0;
    for (int i = at; i < at + width; i++) {
      squares += values[i] * values[i];
    }
    float factor = squares == 0 ? 0 : (float) (1 / Math.sqrt(squares));
    for (int i = at; i < at + width; i++) {
      values[i] *= factor;
    }
  }

  /** The greatest of values that are not NaN. */
  public static float max(float[] values, int at, int width) {
    return ARITHMETIC.max(values, at, width);
  }

  /** The logarithm of a positive normal number: the same bits as on any JVM, and quick. */
  public static float log(float value) {
    // value = 2^k * m with m near 1, and log m = 2 atanh((m - 1) / (m + 1)).
    int bits = Float.floatToRawIntBits(value);
    int k = (bits - SQRT_HALF_BITS) >> 23;
    float m = Float.intBitsToFloat(bits - (k << 23));
    float s = (m - 1) / (m + 1);
    float square = s * s;
    return k * LN2 + s * (2 + square * (2f / 3 + square * (2f / 5 + square * (2f / 7))));
  }

  /** The sum, left to right. */
  public static float sum(float[] values, int at, int width) {
    float sum = 0;
    for (int i = at; i < at + width; i++) {
      sum += values[i];
    }
    return sum;
  }

  /** The logarithm of the sum of e^term, without overflow. */
  public static double logSumExp(double[] terms) {
    double max = Double.NEGATIVE_INFINITY;
    for (double term : terms) {
      max = Math.max(max, term);
    }
    double sum = 0;
    for (double term : terms) {
      if (term - max > NEGLIGIBLE_EXPONENT) {
        sum += StrictMath.exp(term - max);
      }
    }
    return max + StrictMath.log(sum);
  }
}
