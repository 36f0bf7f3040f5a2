package io.tagstream.weights;

/** A sparse direction in which to move one row: an amount for each of some labels. */
public record Gains(int[] labels, float[] amounts) {
  public static final Gains NONE = new Gains(new int[0], new float[0]);

  public int size() {
    return labels.length;
  }
}
