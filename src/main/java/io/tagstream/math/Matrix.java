package io.tagstream.math;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Padded rows that lie anywhere in one array, so that a table's rows can be used where they are.
 *
 * @param rows the position of each row
 */
public record Matrix(float[] floats, int[] rows, int width) {
  /** Of rows that follow one another from the start of the array. */
  public static Matrix of(float[] floats, int count, int width) {
    int[] rows = new int[count];
    for (int row = 0; row < count; row++) {
      rows[row] = row * VectorMath.pad(width);
    }
    return new Matrix(floats, rows, width);
  }

  /** A copy of a row, with every column whatever it holds. */
  public SparseVector row(int row) {
    return new SparseVector(
        IntStream.range(0, width).toArray(),
        Arrays.copyOfRange(floats, rows[row], rows[row] + width));
  }
}
