package io.tagstream.kernels;

import java.util.Arrays;

/** The plain loops: the fallback, and the reference for the vector path. */
final class ScalarArithmetic implements Arithmetic {
  @Override
  public void add(float[] to, int at, float[] from, int start, float factor, int width) {
    for (int i = 0; i < width; i++) {
      to[at + i] += from[start + i] * factor;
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
    for (int i = 0; i < width; i++) {
      to[at + i] += (from[start + i] - from[second + i] * decay) * factor;
    }
  }

  @Override
  public void scale(float[] values, int at, float factor, int width) {
    for (int i = 0; i < width; i++) {
      values[at + i] *= factor;
    }
  }

  @Override
  public void multiply(float[] to, int at, float[] from, int start, int width) {
    for (int i = 0; i < width; i++) {
      to[at + i] *= from[start + i];
    }
  }

  @Override
  public void exp(float[] to, int at, float[] from, int start, float shift, int width) {
    for (int i = 0; i < width; i++) {
      float x = from[start + i] - shift;
      float rounded = x * LOG2_E + ROUNDER;
      float k = rounded - ROUNDER;
      float r = x - k * LN2_HIGH - k * LN2_LOW;
      float series = ((r * TAYLOR_6 + TAYLOR_5) * r + TAYLOR_4) * r + TAYLOR_3;
      series = ((series * r + 0.5f) * r + 1f) * r + 1f;
      float power = Float.intBitsToFloat((Float.floatToRawIntBits(rounded) + 127) << 23);
      to[at + i] = x < Kernels.EXP_FLOOR ? 0f : series * power;
    }
  }

  @Override
  public void maxPlus(float[] to, int at, float[] vector, int start, float[] matrix, int size) {
    int stride = Kernels.pad(size);
    Arrays.fill(to, at, at + size, Float.NEGATIVE_INFINITY);
    for (int row = 0; row < size; row++) {
      float value = vector[start + row];
      for (int i = 0; i < size; i++) {
        float sum = matrix[row * stride + i] + value;
        if (sum > to[at + i]) {
          to[at + i] = sum;
        }
      }
    }
  }

  @Override
  public void sumProduct(float[] to, int at, float[] vector, int start, float[] matrix, int size) {
    int stride = Kernels.pad(size);
    Arrays.fill(to, at, at + size, 0f);
    for (int row = 0; row < size; row++) {
      add(to, at, matrix, row * stride, vector[start + row], size);
    }
  }
}
