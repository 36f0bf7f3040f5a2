package io.tagstream.math;

/** A sparse direction in which to move one row: an amount for each of some labels. */
public record SparseVector(int[] labels, float[] amounts) {
  public static final SparseVector NONE = new SparseVector(new int[0], new float[0]);

  public int size() {
    return labels.length;
  }
}
