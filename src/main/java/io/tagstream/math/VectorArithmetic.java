package io.tagstream.math;

import static jdk.incubator.vector.FloatVector.fromArray;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/**
 * The Vector API path. Rows are padded to whole vectors, so no loop has a tail.
 *
 * <ul>
 *   <li>The launcher has each method here compiled on its own. So none may pass a vector to
 *       another, which would box it.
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
          ? FloatVector.SPECIES_512
          : FloatVector.SPECIES_PREFERRED;
  static final int LANES = SPECIES.length();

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
  public int addRows(float[] to, int at, RowGather gather, int from, int width) {
    int stop = from;
    // Three vectors at a time stay in registers; the last repeats where the row has no more.
    for (int low = 0; low < width; low += 3 * LANES) {
      int last = Math.min(2 * LANES, width - 1 - low & -LANES);
      stop =
          gather.decayed
              ? addDecayed(to, at + low, gather, from, gather.start + low, last)
              : addPlain(to, at + low, gather, from, gather.start + low, last);
    }
    return stop;
  }

  private static int addPlain(float[] to, int at, RowGather gather, int from, int start, int last) {
    int middle = Math.min(LANES, last);
    FloatVector first = fromArray(SPECIES, to, at);
    FloatVector second = fromArray(SPECIES, to, at + middle);
    FloatVector third = fromArray(SPECIES, to, at + last);
    int i = from;
    for (; i < gather.end && gather.isDense(i); i += gather.step) {
      float[] row = gather.row(i);
      first = first.add(fromArray(SPECIES, row, start));
      second = second.add(fromArray(SPECIES, row, start + middle));
      third = third.add(fromArray(SPECIES, row, start + last));
    }
    first.intoArray(to, at);
    second.intoArray(to, at + middle);
    third.intoArray(to, at + last);
    return i;
  }

  private static int addDecayed(
      float[] to, int at, RowGather gather, int from, int start, int last) {
    int middle = Math.min(LANES, last);
    FloatVector first = fromArray(SPECIES, to, at);
    FloatVector second = fromArray(SPECIES, to, at + middle);
    FloatVector third = fromArray(SPECIES, to, at + last);
    int i = from;
    for (; i < gather.end && gather.isDense(i); i += gather.step) {
      float[] row = gather.row(i);
      FloatVector decay = FloatVector.broadcast(SPECIES, gather.decays[i]);
      // A row without decay may have no second plane, so its first is read instead and multiplied
      // by zero.
      int other = start + (gather.plane & -Float.floatToRawIntBits(gather.decays[i]) >> 31);
      first =
          first.add(fromArray(SPECIES, row, start).sub(fromArray(SPECIES, row, other).mul(decay)));
      second =
          second.add(
              fromArray(SPECIES, row, start + middle)
                  .sub(fromArray(SPECIES, row, other + middle).mul(decay)));
      third =
          third.add(
              fromArray(SPECIES, row, start + last)
                  .sub(fromArray(SPECIES, row, other + last).mul(decay)));
    }
    first.intoArray(to, at);
    second.intoArray(to, at + middle);
    third.intoArray(to, at + last);
    return i;
  }

  @Override
  public void maxInto(float[] to, int at, float[] from, int start, float addend, int width) {
    for (int i = 0; i != (width + LANES - 1 & -LANES); i += LANES) {
      fromArray(SPECIES, to, at + i)
          .max(fromArray(SPECIES, from, start + i).add(addend))
          .intoArray(to, at + i);
    }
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
      series.mul(power).blend(0f, x.lt(VectorMath.EXP_FLOOR)).intoArray(to, at + i);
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
    for (int i = 0; i < size; i += 3 * LANES) {
      int last = Math.min(2 * LANES, size - 1 - i & -LANES);
      int middle = Math.min(LANES, last);
      FloatVector first = FloatVector.broadcast(SPECIES, Float.NEGATIVE_INFINITY);
      FloatVector second = first;
      FloatVector third = first;
      for (int row = 0, cell = i; row != size; row++, cell += stride) {
        FloatVector addend = FloatVector.broadcast(SPECIES, vector[start + row]);
        FloatVector one = fromArray(SPECIES, matrix, cell).add(addend);
        FloatVector two = fromArray(SPECIES, matrix, cell + middle).add(addend);
        FloatVector three = fromArray(SPECIES, matrix, cell + last).add(addend);
        first = first.blend(one, first.lt(one));
        second = second.blend(two, second.lt(two));
        third = third.blend(three, third.lt(three));
      }
      first.intoArray(to, at + i);
      second.intoArray(to, at + i + middle);
      third.intoArray(to, at + i + last);
    }
  }

  @Override
  public void sumProduct(float[] to, int at, float[] vector, int start, float[] matrix, int size) {
    int stride = VectorMath.pad(size);
    for (int i = 0; i != (size + LANES - 1 & -LANES); i += LANES) {
      FloatVector sum = FloatVector.zero(SPECIES);
      for (int row = 0; row < size; row++) {
        sum = sum.add(fromArray(SPECIES, matrix, row * stride + i).mul(vector[start + row]));
      }
      sum.intoArray(to, at + i);
    }
  }

  @Override
  public void addProduct(
      float[] to, int at, float[] vector, int start, int rows, float[] matrix, int width) {
    int stride = VectorMath.pad(width);
    int i = 0;
    // Three sums at once, as each addition waits for the one before it.
    for (; i + 2 * LANES < width; i += 3 * LANES) {
      FloatVector first = fromArray(SPECIES, to, at + i);
      FloatVector second = fromArray(SPECIES, to, at + i + LANES);
      FloatVector third = fromArray(SPECIES, to, at + i + 2 * LANES);
      for (int row = 0, cell = i; row < rows; row++, cell += stride) {
        float factor = vector[start + row];
        first = first.add(fromArray(SPECIES, matrix, cell).mul(factor));
        second = second.add(fromArray(SPECIES, matrix, cell + LANES).mul(factor));
        third = third.add(fromArray(SPECIES, matrix, cell + 2 * LANES).mul(factor));
      }
      first.intoArray(to, at + i);
      second.intoArray(to, at + i + LANES);
      third.intoArray(to, at + i + 2 * LANES);
    }
    for (; i < width; i += LANES) {
      FloatVector sum = fromArray(SPECIES, to, at + i);
      for (int row = 0, cell = i; row < rows; row++, cell += stride) {
        sum = sum.add(fromArray(SPECIES, matrix, cell).mul(vector[start + row]));
      }
      sum.intoArray(to, at + i);
    }
  }

  @Override
  public void adagrad(
      float[] row,
      int at,
      int plane,
      float[] deltas,
      int from,
      float factor,
      float step,
      float epsilon) {
    int i = from;
    for (; i + LANES <= deltas.length; i += LANES) {
      FloatVector delta = fromArray(SPECIES, deltas, i).mul(factor);
      FloatVector squares = fromArray(SPECIES, row, at + 2 * plane + i).add(delta.mul(delta));
      FloatVector before = fromArray(SPECIES, row, at + i);
      FloatVector weight = before.add(delta.mul(step).div(squares.add(epsilon).sqrt()));
      squares.intoArray(row, at + 2 * plane + i);
      fromArray(SPECIES, row, at + plane + i)
          .add(weight.sub(before))
          .intoArray(row, at + plane + i);
      weight.intoArray(row, at + i);
    }
    SCALAR.adagrad(row, at, plane, deltas, i, factor, step, epsilon);
  }
}
