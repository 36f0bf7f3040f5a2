package io.tagstream.kernels;

import static jdk.incubator.vector.FloatVector.fromArray;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** The Vector API path. Rows are padded to whole vectors, so no loop has a tail. */
final class VectorArithmetic implements Arithmetic {
  private static final VectorSpecies<Float> SPECIES =
      FloatVector.SPECIES_PREFERRED.length() > Kernels.BLOCK
          ? FloatVector.SPECIES_512
          : FloatVector.SPECIES_PREFERRED;
  static final int LANES = SPECIES.length();

  @Override
  public void add(float[] to, int at, float[] from, int start, float factor, int width) {
    for (int i = 0; i < width; i += LANES) {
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
    for (int i = 0; i < width; i += LANES) {
      FloatVector difference =
          fromArray(SPECIES, from, start + i).sub(fromArray(SPECIES, from, second + i).mul(decay));
      fromArray(SPECIES, to, at + i).add(difference.mul(factor)).intoArray(to, at + i);
    }
  }

  @Override
  public void scale(float[] values, int at, float factor, int width) {
    for (int i = 0; i < width; i += LANES) {
      fromArray(SPECIES, values, at + i).mul(factor).intoArray(values, at + i);
    }
  }

  @Override
  public void multiply(float[] to, int at, float[] from, int start, int width) {
    for (int i = 0; i < width; i += LANES) {
      fromArray(SPECIES, to, at + i).mul(fromArray(SPECIES, from, start + i)).intoArray(to, at + i);
    }
  }

  @Override
  public void exp(float[] to, int at, float[] from, int start, float shift, int width) {
    for (int i = 0; i < width; i += LANES) {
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
  public void maxPlus(float[] to, int at, float[] vector, int start, float[] matrix, int size) {
    int stride = Kernels.pad(size);
    for (int i = 0; i < size; i += LANES) {
      FloatVector best = FloatVector.broadcast(SPECIES, Float.NEGATIVE_INFINITY);
      for (int row = 0; row < size; row++) {
        FloatVector sum = fromArray(SPECIES, matrix, row * stride + i).add(vector[start + row]);
        // Not max(): its care for NaN and signed zero costs several instructions on x86.
        best = best.blend(sum, best.lt(sum));
      }
      best.intoArray(to, at + i);
    }
  }

  @Override
  public void sumProduct(float[] to, int at, float[] vector, int start, float[] matrix, int size) {
    int stride = Kernels.pad(size);
    for (int i = 0; i < size; i += LANES) {
      FloatVector sum = FloatVector.zero(SPECIES);
      for (int row = 0; row < size; row++) {
        sum = sum.add(fromArray(SPECIES, matrix, row * stride + i).mul(vector[start + row]));
      }
      sum.intoArray(to, at + i);
    }
  }
}
