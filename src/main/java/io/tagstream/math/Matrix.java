package io.tagstream.math;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Padded rows that may lie anywhere, so that a table's rows can be used where they are.
 *
 * @param arrays the array that holds each row
 * @param rows where in that array each row starts
 */
public record Matrix(float[][] arrays, int[] rows, int width) {
  /** Of rows that follow one another from the start of an array. */
  public static Matrix of(float[] floats, int count, int width) {
    float[][] arrays = new float[count][];
    int[] rows = new int[count];
    for (int row = 0; row < count; row++) {
      arrays[row] = floats;
      rows[row] = row * VectorMath.pad(width);
    }
    return new Matrix(arrays, rows, width);
  }

  /** Of the rows at these positions. */
  public static Matrix of(Pages pages, int[] positions, int width) {
    float[][] arrays = new float[positions.length][];
    int[] rows = new int[positions.length];
    for (int row = 0; row < rows.length; row++) {
      arrays[row] = pages.page(positions[row]);
      rows[row] = Pages.offset(positions[row]);
    }
    return new Matrix(arrays, rows, width);
  }

  /** A copy of a row, with every column whatever it holds. */
  public SparseVector row(int row) {
    return new SparseVector(
        IntStream.range(0, width).toArray(),
        Arrays.copyOfRange(arrays[row], rows[row], rows[row] + width));
  }
}
