package io.tagstream.math;

import static jdk.incubator.vector.FloatVector.fromArray;

import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/**
 * The Vector API path. Rows are padded to whole vectors, so no loop has a tail.
 *
 * <ul>
 *   <li>The launcher has each method here compiled on its own. So none may pass a vector to
 *       another, which would box it.
 *   <li>Sums keep three vectors in registers, as each addition waits for the one before it. At
 *       fixed offsets, the three share one bounds check.
 *   <li>A running sum is the argument of {@code add}, and not its receiver. The JIT knows the class
 *       of a term, but that of a sum only from a profile, without which it boxes every vector.
 *   <li>Loops end on {@code !=} the width rounded up, which keeps the JIT from splitting them in
 *       three for an unrolling that rows this short never repay.
 *   <li>Maxima are taken on the raw bits. Among floats that are not NaN, the greatest is the one
 *       with the greatest bits if that is not negative, and otherwise the one with the least.
 *       Integer max and min take a cycle or two; the float kind, or compare and blend, ten times as
 *       long.
 * </ul>
 */
final class VectorArithmetic implements Arithmetic {
  private static final ScalarArithmetic SCALAR = new ScalarArithmetic();
  private static final VectorSpecies<Float> SPECIES =
      FloatVector.SPECIES_PREFERRED.length() > VectorMath.BLOCK
          ? FloatVector.SPECIES_256
          : FloatVector.SPECIES_PREFERRED;
  static final int LANES = SPECIES.length();

  /**
   * The narrowest vector of bytes, which converts to one vector of floats only with so many lanes.
   */
  private static final VectorSpecies<Byte> BYTES = ByteVector.SPECIES_64;

  @Override
  public void add(float[] to, int at, float[] from, int start, float factor, int width) {
    for (int i = 0; i != (width + LANES - 1 & -LANES); i += LANES) {
      fromArray(SPECIES, to, at + i)
          .add(fromArray(SPECIES, from, start + i).mul(factor))
          .intoArray(to, at + i);
    }
  }

  @Override
  public void addDifference(
      float[] to,
      int at,
      float[] from,
      int start,
      int second,
      float decay,
      float factor,
      int width) {
    for (int i = 0; i != (width + LANES - 1 & -LANES); i += LANES) {
      FloatVector difference =
          fromArray(SPECIES, from, start + i).sub(fromArray(SPECIES, from, second + i).mul(decay));
      fromArray(SPECIES, to, at + i).add(difference.mul(factor)).intoArray(to, at + i);
    }
  }

  @Override
  public int addRows(float[] to, int at, Pages table, int[] rows, int from, int end, int width) {
    float[][] pages = table.pages;
    int i = from;
    int low = 0;
    for (; low + 2 * LANES < width; low += 3 * LANES) {
      FloatVector first = fromArray(SPECIES, to, at + low);
      FloatVector second = fromArray(SPECIES, to, at + low + LANES);
      FloatVector third = fromArray(SPECIES, to, at + low + 2 * LANES);
      for (i = from; i != end && (rows[i] & 1) == 0; i++) {
        float[] page = pages[Pages.number(rows[i])];
        int cell = Pages.offset(rows[i]) + low;
        first = fromArray(SPECIES, page, cell).add(first);
        second = fromArray(SPECIES, page, cell + LANES).add(second);
        third = fromArray(SPECIES, page, cell + 2 * LANES).add(third);
      }
      first.intoArray(to, at + low);
      second.intoArray(to, at + low + LANES);
      third.intoArray(to, at + low + 2 * LANES);
    }
    for (; low < width; low += LANES) {
      FloatVector sum = fromArray(SPECIES, to, at + low);
      for (i = from; i != end && (rows[i] & 1) == 0; i++) {
        float[] page = pages[Pages.number(rows[i])];
        int cell = Pages.offset(rows[i]) + low;
        sum = fromArray(SPECIES, page, cell).add(sum);
      }
      sum.intoArray(to, at + low);
    }
    return i;
  }

  @Override
  public int addAverages(
      float[] to, int at, Pages table, int[] rows, float[] decays, int from, int end, int width) {
    int plane = VectorMath.pad(width);
    float[][] pages = table.pages;
    int i = from;
    int low = 0;
    for (; low + 2 * LANES < width; low += 3 * LANES) {
      FloatVector first = fromArray(SPECIES, to, at + low);
      FloatVector second = fromArray(SPECIES, to, at + low + LANES);
      FloatVector third = fromArray(SPECIES, to, at + low + 2 * LANES);
      for (i = from; i != end && (rows[i] & 1) == 0; i++) {
        float[] page = pages[Pages.number(rows[i])];
        int cell = Pages.offset(rows[i]) + low;
        int other = cell + plane;
        FloatVector decay = FloatVector.broadcast(SPECIES, decays[i]);
        first =
            fromArray(SPECIES, page, cell)
                .sub(fromArray(SPECIES, page, other).mul(decay))
                .add(first);
        second =
            fromArray(SPECIES, page, cell + LANES)
                .sub(fromArray(SPECIES, page, other + LANES).mul(decay))
                .add(second);
        third =
            fromArray(SPECIES, page, cell + 2 * LANES)
                .sub(fromArray(SPECIES, page, other + 2 * LANES).mul(decay))
                .add(third);
      }
      first.intoArray(to, at + low);
      second.intoArray(to, at + low + LANES);
      third.intoArray(to, at + low + 2 * LANES);
    }
    for (; low < width; low += LANES) {
      FloatVector sum = fromArray(SPECIES, to, at + low);
      for (i = from; i != end && (rows[i] & 1) == 0; i++) {
        float[] page = pages[Pages.number(rows[i])];
        int cell = Pages.offset(rows[i]) + low;
        FloatVector distance = fromArray(SPECIES, page, cell + plane).mul(decays[i]);
        sum = fromArray(SPECIES, page, cell).sub(distance).add(sum);
      }
      sum.intoArray(to, at + low);
    }
    return i;
  }

  @Override
  public void maxInto(float[] to, int at, float[] from, int start, float addend, int width) {
    for (int i = 0; i != (width + LANES - 1 & -LANES); i += LANES) {
      FloatVector max = fromArray(SPECIES, to, at + i);
      FloatVector sum = fromArray(SPECIES, from, start + i).add(addend);
      max.blend(sum, max.lt(sum)).intoArray(to, at + i);
    }
  }

  @Override
  public void maxOfSums(float[] values, int at, int start, float[] addends, int width) {
    for (int i = 0; i != (width + LANES - 1 & -LANES); i += LANES) {
      FloatVector max = fromArray(SPECIES, values, at + i);
      FloatVector sum = fromArray(SPECIES, values, start + i).add(fromArray(SPECIES, addends, i));
      max.blend(sum, max.lt(sum)).intoArray(values, at + i);
    }
  }

  @Override
  public int nextAtLeast(
      float[] values, int at, float[] addends, float bound, int from, int width) {
    for (int i = from; i < width; i += LANES) {
      int lane =
          fromArray(SPECIES, values, at + i)
              .add(fromArray(SPECIES, addends, i))
              .compare(VectorOperators.GE, bound)
              .firstTrue();
      if (lane < LANES) {
        return Math.min(width, i + lane);
      }
    }
    return width;
  }

  @Override
  public void scale(float[] values, int at, float factor, int width) {
    for (int i = 0; i != (width + LANES - 1 & -LANES); i += LANES) {
      fromArray(SPECIES, values, at + i).mul(factor).intoArray(values, at + i);
    }
  }

  @Override
  public void multiply(float[] to, int at, float[] from, int start, int width) {
    for (int i = 0; i != (width + LANES - 1 & -LANES); i += LANES) {
      fromArray(SPECIES, to, at + i).mul(fromArray(SPECIES, from, start + i)).intoArray(to, at + i);
    }
  }

  @Override
  public void exp(float[] to, int at, float[] from, int start, float shift, int width) {
    for (int i = 0; i != (width + LANES - 1 & -LANES); i += LANES) {
      FloatVector x = fromArray(SPECIES, from, start + i).sub(shift);
      VectorMask<Float> tiny = x.lt(VectorMath.EXP_FLOOR);
      // Or these lanes would pass through subnormal numbers, which are very slow.
      x = x.blend(0f, tiny);
      FloatVector rounded = x.mul(LOG2_E).add(ROUNDER);
      FloatVector k = rounded.sub(ROUNDER);
      FloatVector r = x.sub(k.mul(LN2_HIGH)).sub(k.mul(LN2_LOW));
      FloatVector series = r.mul(TAYLOR_6).add(TAYLOR_5).mul(r).add(TAYLOR_4).mul(r).add(TAYLOR_3);
      series = series.mul(r).add(0.5f).mul(r).add(1f).mul(r).add(1f);
      FloatVector power =
          rounded
              .reinterpretAsInts()
              .add(127)
              .lanewise(VectorOperators.LSHL, 23)
              .reinterpretAsFloats();
      series.mul(power).blend(0f, tiny).intoArray(to, at + i);
    }
  }

  @Override
  public float max(float[] values, int at, int width) {
    if (width < LANES) {
      return ScalarArithmetic.maxOf(values, at, width);
    }
    // The last vector overlaps the one before, so that no padding is read.
    IntVector high = fromArray(SPECIES, values, at + width - LANES).reinterpretAsInts();
    IntVector low = high;
    for (int i = 0; i != (width - 1 & -LANES); i += LANES) {
      IntVector bits = fromArray(SPECIES, values, at + i).reinterpretAsInts();
      high = high.max(bits);
      low = low.min(bits);
    }
    int bits = high.reduceLanes(VectorOperators.MAX);
    return Float.intBitsToFloat(bits >= 0 ? bits : low.reduceLanes(VectorOperators.MIN));
  }

  @Override
  public void maxPlus(float[] to, int at, float[] vector, int start, float[] matrix, int size) {
    int stride = VectorMath.pad(size);
    int low = 0;
    for (; low + 2 * LANES < size; low += 3 * LANES) {
      FloatVector first = FloatVector.broadcast(SPECIES, Float.NEGATIVE_INFINITY);
      FloatVector second = FloatVector.broadcast(SPECIES, Float.NEGATIVE_INFINITY);
      FloatVector third = FloatVector.broadcast(SPECIES, Float.NEGATIVE_INFINITY);
      for (int row = 0, cell = low; row != size; row++, cell += stride) {
        FloatVector addend = FloatVector.broadcast(SPECIES, vector[start + row]);
        FloatVector firstSum = fromArray(SPECIES, matrix, cell).add(addend);
        first = first.blend(firstSum, first.lt(firstSum));
        FloatVector secondSum = fromArray(SPECIES, matrix, cell + LANES).add(addend);
        second = second.blend(secondSum, second.lt(secondSum));
        FloatVector thirdSum = fromArray(SPECIES, matrix, cell + 2 * LANES).add(addend);
        third = third.blend(thirdSum, third.lt(thirdSum));
      }
      first.intoArray(to, at + low);
      second.intoArray(to, at + low + LANES);
      third.intoArray(to, at + low + 2 * LANES);
    }
    for (; low < size; low += LANES) {
      FloatVector max = FloatVector.broadcast(SPECIES, Float.NEGATIVE_INFINITY);
      for (int row = 0, cell = low; row != size; row++, cell += stride) {
        FloatVector addend = FloatVector.broadcast(SPECIES, vector[start + row]);
        FloatVector other = fromArray(SPECIES, matrix, cell).add(addend);
        max = max.blend(other, max.lt(other));
      }
      max.intoArray(to, at + low);
    }
  }

  @Override
  public void sumProduct(float[] to, int at, float[] vector, int start, float[] matrix, int size) {
    int stride = VectorMath.pad(size);
    int low = 0;
    for (; low + 2 * LANES < size; low += 3 * LANES) {
      FloatVector first = FloatVector.zero(SPECIES);
      FloatVector second = FloatVector.zero(SPECIES);
      FloatVector third = FloatVector.zero(SPECIES);
      for (int row = 0, cell = low; row != size; row++, cell += stride) {
        FloatVector factor = FloatVector.broadcast(SPECIES, vector[start + row]);
        first = fromArray(SPECIES, matrix, cell).mul(factor).add(first);
        second = fromArray(SPECIES, matrix, cell + LANES).mul(factor).add(second);
        third = fromArray(SPECIES, matrix, cell + 2 * LANES).mul(factor).add(third);
      }
      first.intoArray(to, at + low);
      second.intoArray(to, at + low + LANES);
      third.intoArray(to, at + low + 2 * LANES);
    }
    for (; low < size; low += LANES) {
      FloatVector sum = FloatVector.zero(SPECIES);
      for (int row = 0, cell = low; row != size; row++, cell += stride) {
        FloatVector factor = FloatVector.broadcast(SPECIES, vector[start + row]);
        sum = fromArray(SPECIES, matrix, cell).mul(factor).add(sum);
      }
      sum.intoArray(to, at + low);
    }
  }

  @Override
  public void addProduct(float[] to, int at, float[] vector, int start, Matrix matrix) {
    float[][] arrays = matrix.arrays();
    int[] rows = matrix.rows();
    int low = 0;
    for (; low + 2 * LANES < matrix.width(); low += 3 * LANES) {
      FloatVector first = fromArray(SPECIES, to, at + low);
      FloatVector second = fromArray(SPECIES, to, at + low + LANES);
      FloatVector third = fromArray(SPECIES, to, at + low + 2 * LANES);
      for (int row = 0; row < rows.length; row++) {
        int cell = rows[row] + low;
        FloatVector factor = FloatVector.broadcast(SPECIES, vector[start + row]);
        first = fromArray(SPECIES, arrays[row], cell).mul(factor).add(first);
        second = fromArray(SPECIES, arrays[row], cell + LANES).mul(factor).add(second);
        third = fromArray(SPECIES, arrays[row], cell + 2 * LANES).mul(factor).add(third);
      }
      first.intoArray(to, at + low);
      second.intoArray(to, at + low + LANES);
      third.intoArray(to, at + low + 2 * LANES);
    }
    for (; low < matrix.width(); low += LANES) {
      FloatVector sum = fromArray(SPECIES, to, at + low);
      for (int row = 0; row < rows.length; row++) {
        int cell = rows[row] + low;
        FloatVector factor = FloatVector.broadcast(SPECIES, vector[start + row]);
        sum = fromArray(SPECIES, arrays[row], cell).mul(factor).add(sum);
      }
      sum.intoArray(to, at + low);
    }
  }

  /** With three sums at a time, each load of the matrix serves three products. */
  @Override
  public void addThreeProducts(float[] to, int at, float[] vectors, int start, Matrix matrix) {
    float[][] arrays = matrix.arrays();
    int[] rows = matrix.rows();
    int stride = VectorMath.pad(matrix.width());
    int length = VectorMath.pad(rows.length);
    int column = 0;
    for (; column + 2 * LANES < matrix.width(); column += 3 * LANES) {
      int out = at + column;
      FloatVector firstLow = fromArray(SPECIES, to, out);
      FloatVector firstMiddle = fromArray(SPECIES, to, out + LANES);
      FloatVector firstHigh = fromArray(SPECIES, to, out + 2 * LANES);
      FloatVector secondLow = fromArray(SPECIES, to, out + stride);
      FloatVector secondMiddle = fromArray(SPECIES, to, out + stride + LANES);
      FloatVector secondHigh = fromArray(SPECIES, to, out + stride + 2 * LANES);
      FloatVector thirdLow = fromArray(SPECIES, to, out + 2 * stride);
      FloatVector thirdMiddle = fromArray(SPECIES, to, out + 2 * stride + LANES);
      FloatVector thirdHigh = fromArray(SPECIES, to, out + 2 * stride + 2 * LANES);
      for (int row = 0; row < rows.length; row++) {
        int cell = rows[row] + column;
        FloatVector low = fromArray(SPECIES, arrays[row], cell);
        FloatVector middle = fromArray(SPECIES, arrays[row], cell + LANES);
        FloatVector high = fromArray(SPECIES, arrays[row], cell + 2 * LANES);
        FloatVector factor = FloatVector.broadcast(SPECIES, vectors[start + row]);
        firstLow = low.mul(factor).add(firstLow);
        firstMiddle = middle.mul(factor).add(firstMiddle);
        firstHigh = high.mul(factor).add(firstHigh);
        factor = FloatVector.broadcast(SPECIES, vectors[start + length + row]);
        secondLow = low.mul(factor).add(secondLow);
        secondMiddle = middle.mul(factor).add(secondMiddle);
        secondHigh = high.mul(factor).add(secondHigh);
        factor = FloatVector.broadcast(SPECIES, vectors[start + 2 * length + row]);
        thirdLow = low.mul(factor).add(thirdLow);
        thirdMiddle = middle.mul(factor).add(thirdMiddle);
        thirdHigh = high.mul(factor).add(thirdHigh);
      }
      firstLow.intoArray(to, out);
      firstMiddle.intoArray(to, out + LANES);
      firstHigh.intoArray(to, out + 2 * LANES);
      secondLow.intoArray(to, out + stride);
      secondMiddle.intoArray(to, out + stride + LANES);
      secondHigh.intoArray(to, out + stride + 2 * LANES);
      thirdLow.intoArray(to, out + 2 * stride);
      thirdMiddle.intoArray(to, out + 2 * stride + LANES);
      thirdHigh.intoArray(to, out + 2 * stride + 2 * LANES);
    }
    for (; column < matrix.width(); column += LANES) {
      int out = at + column;
      FloatVector first = fromArray(SPECIES, to, out);
      FloatVector second = fromArray(SPECIES, to, out + stride);
      FloatVector third = fromArray(SPECIES, to, out + 2 * stride);
      for (int row = 0; row < rows.length; row++) {
        FloatVector cells = fromArray(SPECIES, arrays[row], rows[row] + column);
        first = cells.mul(vectors[start + row]).add(first);
        second = cells.mul(vectors[start + length + row]).add(second);
        third = cells.mul(vectors[start + 2 * length + row]).add(third);
      }
      first.intoArray(to, out);
      second.intoArray(to, out + stride);
      third.intoArray(to, out + 2 * stride);
    }
  }

  @Override
  public void addBytes(float[] to, int at, byte[] from, int start, float factor, int width) {
    int whole = LANES == BYTES.length() ? width & -LANES : 0;
    for (int i = 0; i != whole; i += LANES) {
      FloatVector floats =
          (FloatVector)
              ByteVector.fromArray(BYTES, from, start + i)
                  .convertShape(VectorOperators.B2F, SPECIES, 0);
      fromArray(SPECIES, to, at + i).add(floats.mul(factor)).intoArray(to, at + i);
    }
    SCALAR.addBytes(to, at + whole, from, start + whole, factor, width - whole);
  }

  @Override
  public void adagrad(
      float[] row, int at, int plane, float[] deltas, int start, int width, AdaGradStep step) {
    for (int i = 0, cell = at; i != (width + LANES - 1 & -LANES); i += LANES, cell += LANES) {
      FloatVector delta = fromArray(SPECIES, deltas, start + i).mul(step.factor());
      FloatVector squares = fromArray(SPECIES, row, cell + 2 * plane).add(delta.mul(delta));
      FloatVector before = fromArray(SPECIES, row, cell);
      FloatVector weight =
          before.add(delta.mul(step.rate()).div(squares.add(step.epsilon()).sqrt()));
      squares.intoArray(row, cell + 2 * plane);
      fromArray(SPECIES, row, cell + plane)
          .mul(step.decay())
          .add(weight.sub(before))
          .intoArray(row, cell + plane);
      weight.intoArray(row, cell);
    }
  }
}
