package io.tagstream.math;

/**
 * The rows of a table that {@link VectorMath#addRows} is to sum, by index. Reused from one input to
 * the next.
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
  private int denseHeader;

  public RowGather(int capacity) {
    indices = new int[capacity];
    decays = new float[capacity];
  }

  /**
   * Sets the table that the first {@code count} indices point into, the distance between the
   * indices of one sum, and whether each row has a decay.
   */
  public void setTable(float[][] rows, int count, int stepSize, boolean withDecays) {
    table = rows;
    end = count;
    step = stepSize;
    decayed = withDecays;
  }

  /** Sets the layout of a dense row: the bits of its first float, and where its planes lie. */
  public void setDenseLayout(int firstBits, int firstPlane, int planeLength) {
    denseHeader = firstBits;
    start = firstPlane;
    plane = planeLength;
  }

  boolean isDense(int position) {
    return Float.floatToRawIntBits(row(position)[0]) == denseHeader;
  }

  /** Drops the reference to the table, so that it can be garbage collected. */
  public void release() {
    table = NO_TABLE;
  }

  public int[] indices() {
    return indices;
  }

  public float[] decays() {
    return decays;
  }

  public boolean hasDecays() {
    return decayed;
  }

  public float[] row(int position) {
    return table[indices[position]];
  }
}
