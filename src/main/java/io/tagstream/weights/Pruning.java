package io.tagstream.weights;

import java.util.stream.LongStream;

/** Prunes a table that has outgrown its budget, dropping the rows of least L1 norm. */
final class Pruning {
  private static final int TIE_BITS = 12;

  private Pruning() {}

  /**
   * The best rows that fit in so many bytes. The choice does not depend on their layout or order.
   */
  static RowMap keep(RowMap rows, long bytes) {
    LongStream.Builder ranked = LongStream.builder();
    rows.forEach(
        row -> ranked.add((long) rank(row) << Integer.SIZE | Row.bytesAtMost(row, rows.stride())));
    long[] sorted = ranked.build().sorted().toArray();
    int last = sorted.length - 1;
    for (long bytesLeft = bytes; last >= 0 && bytesLeft >= (int) sorted[last]; last--) {
      bytesLeft -= (int) sorted[last];
    }
    long threshold = last < 0 ? -1 : sorted[last] >> Integer.SIZE;
    RowMap kept = new RowMap(sorted.length - 1 - last, rows.stride());
    rows.forEach(
        row -> {
          if (rank(row) > threshold) {
            kept.put(row);
          }
        });
    return kept;
  }

  /** A row's approximate L1 norm, with bits of its key to break ties. */
  private static int rank(float[] row) {
    // Whole numbers add up the same in any order.
    long sum = 0;
    for (int at = Row.plane(row, Row.WEIGHT), end = at + Row.cells(row); at < end; at++) {
      sum += (long) (Math.abs(row[at]) * 0x1p20f);
    }
    int ties = (1 << TIE_BITS) - 1;
    return Float.floatToIntBits(Math.abs((float) sum)) & ~ties
        | (int) (Row.key(row) >>> Byte.SIZE) & ties;
  }
}
