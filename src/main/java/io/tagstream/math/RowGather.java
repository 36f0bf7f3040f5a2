package io.tagstream.math;

/**
 * Rows picked out of a table by index, to be visited in steps. Reused from one input to the next.
 */
public final class RowGather {
  private static final float[][] NO_TABLE = {};

  final int[] indices;
  final float[] decays;
  float[][] table = NO_TABLE;
  int end;
  int step;
  boolean decayed;
  int start;
  int plane;
  private int mark;

  public RowGather(int capacity) {
    indices = new int[capacity];
    decays = new float[capacity];
  }

  /** Says what the first {@code count} indices point into, and whether each has a decay. */
  public void over(float[][] rows, int count, int stepSize, boolean withDecays) {
    table = rows;
    end = count;
    step = stepSize;
    decayed = withDecays;
  }

  /**
   * Says how a row that kernels can add looks: the bits of its first float, and where its planes
   * lie.
   */
  public void shaped(int firstBits, int firstPlane, int planeLength) {
    mark = firstBits;
    start = firstPlane;
    plane = planeLength;
  }

  boolean isMarked(int pick) {
    return Float.floatToRawIntBits(row(pick)[0]) == mark;
  }

  /** Lets go of the table. */
  public void release() {
    table = NO_TABLE;
  }

  public int[] indices() {
    return indices;
  }

  public float[] decays() {
    return decays;
  }

  public boolean areDecayed() {
    return decayed;
  }

  public float[] row(int pick) {
    return table[indices[pick]];
  }
}
