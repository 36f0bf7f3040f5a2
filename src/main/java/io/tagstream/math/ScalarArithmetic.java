package io.tagstream.math;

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
  public int addRows(float[] to, int at, Pages table, int[] rows, int from, int end, int width) {
    int i = from;
    for (; i != end && (rows[i] & 1) == 0; i++) {
      float[] page = table.page(rows[i]);
      for (int column = 0, row = Pages.offset(rows[i]); column < width; column++) {
        to[at + column] += page[row + column];
      }
    }
    return i;
  }

  @Override
  public int addAverages(
      float[] to, int at, Pages table, int[] rows, float[] decays, int from, int end, int width) {
    int i = from;
    for (; i != end && (rows[i] & 1) == 0; i++) {
      int row = Pages.offset(rows[i]);
      addDifference(
          to, at, table.page(rows[i]), row, row + VectorMath.pad(width), decays[i], 1, width);
    }
    return i;
  }

  @Override
  public void maxInto(float[] to, int at, float[] from, int start, float addend, int width) {
    for (int i = 0; i < width; i++) {
      float sum = from[start + i] + addend;
      to[at + i] = to[at + i] < sum ? sum : to[at + i];
    }
  }

  @Override
  public void maxOfSums(float[] values, int at, int start, float[] addends, int width) {
    for (int i = 0; i < width; i++) {
      float sum = values[start + i] + addends[i];
      values[at + i] = values[at + i] < sum ? sum : values[at + i];
    }
  }

  @Override
  public int nextAtLeast(
      float[] values, int at, float[] addends, float bound, int from, int width) {
    int i = from;
    while (i < width && !(values[at + i] + addends[i] >= bound)) {
      i++;
    }
    return i;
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
      to[at + i] = x < VectorMath.EXP_FLOOR ? 0f : series * power;
    }
  }

  @Override
  public float max(float[] values, int at, int width) {
    return maxOf(values, at, width);
  }

  static float maxOf(float[] values, int at, int width) {
    float max = Float.NEGATIVE_INFINITY;
    for (int i = at; i < at + width; i++) {
      max = Math.max(max, values[i]);
    }
    return max;
  }

  @Override
  public void maxPlus(float[] to, int at, float[] vector, int start, float[] matrix, int size) {
    int stride = VectorMath.pad(size);
    Arrays.fill(to, at, at + size, Float.NEGATIVE_INFINITY);
    for (int row = 0; row < size; row++) {
      maxInto(to, at, matrix, row * stride, vector[start + row], size);
    }
  }

  @Override
  public void sumProduct(float[] to, int at, float[] vector, int start, float[] matrix, int size) {
    int stride = VectorMath.pad(size);
    Arrays.fill(to, at, at + size, 0f);
    for (int row = 0; row < size; row++) {
      add(to, at, matrix, row * stride, vector[start + row], size);
    }
  }

  @Override
  public void addProduct(float[] to, int at, float[] vector, int start, Matrix matrix) {
    for (int row = 0; row < matrix.rows().length; row++) {
      add(to, at, matrix.arrays()[row], matrix.rows()[row], vector[start + row], matrix.width());
    }
  }

  @Override
  public void addThreeProducts(float[] to, int at, float[] vectors, int start, Matrix matrix) {
    for (int i = 0; i < 3; i++) {
      addProduct(
          to,
          at + i * VectorMath.pad(matrix.width()),
          vectors,
          start + i * VectorMath.pad(matrix.rows().length),
          matrix);
    }
  }

  @Override
  public void addBytes(float[] to, int at, byte[] from, int start, float factor, int width) {
    for (int i = 0; i < width; i++) {
      to[at + i] += from[start + i] * factor;
    }
  }

  @Override
  public void adagrad(
      float[] row, int at, int plane, float[] deltas, int start, int width, AdaGradStep step) {
    for (int i = 0, cell = at; i < width; i++, cell++) {
      float delta = deltas[start + i] * step.factor();
      float squares = row[cell + 2 * plane] + delta * delta;
      float weight = row[cell] + step.rate() * delta / (float) Math.sqrt(squares + step.epsilon());
      row[cell + 2 * plane] = squares;
      row[cell + plane] = row[cell + plane] * step.decay() + (weight - row[cell]);
      row[cell] = weight;
    }
  }
}
