package io.tagstream.weights;

import io.tagstream.math.Pages;
import java.util.Arrays;

/** Prunes a table that has outgrown its budget, dropping the rows of least L1 norm. */
final class Pruning {
  private static final int TIE_BITS = 12;

  private Pruning() {}

  /**
   * The best rows that fit in so many bytes. The choice does not depend on their layout or order.
   */
  static RowTable keep(RowTable rows, long bytes) {
    long threshold = highestDropped(rows, bytes);
    return rows.moveRows(rows.stride(), (key, row) -> rank(rows.page(row), key, row) > threshold);
  }

  /** The rank of the best row that does not fit, or -1. */
  private static long highestDropped(RowTable rows, long bytes) {
    long[] sorted = new long[rows.size()];
    int[] count = {0};
    rows.forEach(
        (key, row) ->
            sorted[count[0]++] =
                (long) rank(rows.page(row), key, row) << Integer.SIZE | rows.bytesAtMost(row));
    Arrays.sort(sorted);
    int last = sorted.length - 1;
    for (long bytesLeft = bytes; last >= 0 && bytesLeft >= (int) sorted[last]; last--) {
      bytesLeft -= (int) sorted[last];
    }
    return last < 0 ? -1 : sorted[last] >> Integer.SIZE;
  }

  /** A row's approximate L1 norm, with bits of its key to break ties. */
  private static int rank(float[] table, long key, int row) {
    // Whole numbers add up the same in any order.
    long sum = 0;
    for (int at = Pages.offset(row), end = at + Row.cells(table, row); at < end; at++) {
      sum += (long) (Math.abs(table[at]) * 0x1p20f);
    }
    int ties = (1 << TIE_BITS) - 1;
    return Float.floatToIntBits(Math.abs((float) sum)) & ~ties | (int) (key >>> Byte.SIZE) & ties;
  }
}
