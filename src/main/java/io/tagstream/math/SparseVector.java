package io.tagstream.math;

import java.util.Arrays;
import java.util.stream.IntStream;

/** A sparse direction in which to move one row: an amount for each of some labels. */
public record SparseVector(int[] labels, float[] amounts) {
  public static final SparseVector NONE = new SparseVector(new int[0], new float[0]);

  /** Every label of a row, whatever its amount. */
  public static SparseVector ofRow(float[] rows, int start, int labels) {
    return new SparseVector(
        IntStream.range(0, labels).toArray(), Arrays.copyOfRange(rows, start, start + labels));
  }

  public int size() {
    return labels.length;
  }
}
