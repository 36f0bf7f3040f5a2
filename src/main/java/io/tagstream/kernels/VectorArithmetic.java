package io.tagstream.kernels;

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
  private static final VectorSpecies<Float> SPECIES =
      FloatVector.SPECIES_PREFERRED.length() > Kernels.BLOCK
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
  public int addRows(float[] to, int at, Picks picks, int from, int start, int mark, int width) {
    int stop = from;
    // Two vectors at a time stay in registers; they are the same one if the row has no other.
    for (int low = 0; low < width; low += 2 * LANES) {
      int next = low + LANES < width ? LANES : 0;
      stop =
          picks.decayed
              ? addDecayed(to, at + low, picks, from, start + low, mark, next, width)
              : addPlain(to, at + low, picks, from, start + low, mark, next);
    }
    return stop;
  }

  private static int addPlain(
      float[] to, int at, Picks picks, int from, int start, int mark, int next) {
    FloatVector low = fromArray(SPECIES, to, at);
    FloatVector high = fromArray(SPECIES, to, at + next);
    int i = from;
    for (; i < picks.end && Float.floatToRawIntBits(picks.row(i)[0]) == mark; i += picks.step) {
      float[] row = picks.row(i);
      low = low.add(fromArray(SPECIES, row, start));
      high = high.add(fromArray(SPECIES, row, start + next));
    }
    low.intoArray(to, at);
    high.intoArray(to, at + next);
    return i;
  }

  private static int addDecayed(
      float[] to, int at, Picks picks, int from, int start, int mark, int next, int width) {
    FloatVector low = fromArray(SPECIES, to, at);
    FloatVector high = fromArray(SPECIES, to, at + next);
    int i = from;
    for (; i < picks.end && Float.floatToRawIntBits(picks.row(i)[0]) == mark; i += picks.step) {
      float[] row = picks.row(i);
      float decay = picks.decays[i];
      // A row without decay may end early; its own start then stands in, times zero.
      int second = start + (width & -Float.floatToRawIntBits(decay) >> 31);
      low = low.add(fromArray(SPECIES, row, start).sub(fromArray(SPECIES, row, second).mul(decay)));
      high =
          high.add(
              fromArray(SPECIES, row, start + next)
                  .sub(fromArray(SPECIES, row, second + next).mul(decay)));
    }
    low.intoArray(to, at);
    high.intoArray(to, at + next);
    return i;
  }

  @Override
  public void raise(float[] to, int at, float[] from, int start, float addend, int width) {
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
      series.mul(power).blend(0f, x.lt(Kernels.EXP_FLOOR)).intoArray(to, at + i);
    }
  }

  @Override
  public float max(float[] values, int at, int width) {
    if (width < LANES) {
      return ScalarArithmetic.greatest(values, at, width);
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
    int stride = Kernels.pad(size);
    for (int i = 0; i != (size + LANES - 1 & -LANES); i += LANES) {
      IntVector high = fromArray(SPECIES, matrix, i).add(vector[start]).reinterpretAsInts();
      IntVector low = high;
      for (int row = 1; row < size; row++) {
        IntVector sum =
            fromArray(SPECIES, matrix, row * stride + i)
                .add(vector[start + row])
                .reinterpretAsInts();
        high = high.max(sum);
        low = low.min(sum);
      }
      IntVector allNegative = high.lanewise(VectorOperators.ASHR, 31);
      IntVector toLow = high.lanewise(VectorOperators.XOR, low).and(allNegative);
      high.lanewise(VectorOperators.XOR, toLow).reinterpretAsFloats().intoArray(to, at + i);
    }
  }

  @Override
  public void sumProduct(float[] to, int at, float[] vector, int start, float[] matrix, int size) {
    int stride = Kernels.pad(size);
    for (int i = 0; i != (size + LANES - 1 & -LANES); i += LANES) {
      FloatVector sum = FloatVector.zero(SPECIES);
      for (int row = 0; row < size; row++) {
        sum = sum.add(fromArray(SPECIES, matrix, row * stride + i).mul(vector[start + row]));
      }
      sum.intoArray(to, at + i);
    }
  }
}
