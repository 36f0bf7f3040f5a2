package io.tagstream.weights;

/**
 * When a learner's row turns dense, and what it then counts against the setting {@code memory}.
 * These sizes decide when a model is pruned, so stored models depend on them.
 *
 * @param width the labels, rounded up
 */
record RowSizes(int width) {
  private static final int ROUNDING = 16;
  private static final int ALWAYS_SPARSE = 4;
  private static final int SPARSE_SHARE = 8;

  /** A header, and a share of the index. */
  private static final int OVERHEAD_BYTES = 56;

  static RowSizes of(int labels) {
    return new RowSizes(labels + ROUNDING - 1 & -ROUNDING);
  }

  /** A row stays sparse until a fair share of the labels is used. */
  boolean staysSparse(int cells) {
    return cells <= ALWAYS_SPARSE || cells * SPARSE_SHARE <= width;
  }

  /** The capacity to which a full row grows. */
  static int withSpare(int used) {
    return used + Math.max(2, used / 2);
  }

  /** The most that a row with so many cells in use can take. */
  int bytesAtMost(int used, int planes) {
    int cells = withSpare(used);
    return OVERHEAD_BYTES
        + Float.BYTES * (staysSparse(cells) ? cells * (planes + 1) : width * planes);
  }

  /** The most by which each further cell raises that, on average. */
  static int cellBytesAtMost(int planes) {
    return Float.BYTES * planes * SPARSE_SHARE * 3 / 2;
  }
}
