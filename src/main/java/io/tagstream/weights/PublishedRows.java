package io.tagstream.weights;

import static java.lang.Float.floatToRawIntBits;
import static java.lang.Float.intBitsToFloat;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Arrays;
import java.util.function.IntPredicate;
import org.apache.avro.io.Decoder;
import org.jspecify.annotations.Nullable;

/**
 * Rows as a learner publishes them, one after another in an array of integers: the changes in a
 * version, or the cells whose averages still move. A row goes by its position here.
 *
 * <pre>
 * row: key | last update | position in a table | length | runs
 * run: its first label, a bit for each label from that on | for each bit set: weight, distance
 * </pre>
 *
 * So neighbouring labels share one integer, and a label on its own takes no more.
 */
public final class PublishedRows {
  private static final int LAST_UPDATE = 2;
  private static final int SERVED_AT = 4;
  private static final int LENGTH = 5;
  private static final int HEADER = 6;
  private static final int RUN_LABELS = 16;
  private static final int RUN_MASK = (1 << RUN_LABELS) - 1;
  private static final int CELL = 2;

  /** Receives the cells of a row. */
  interface CellVisitor {
    void visit(int label, float weight, float distance);
  }

  private final int labels;
  private final long steps;
  private int[] ints = {};
  private int end;

  /** Where the last run of the row that is being added starts; 0 before its first. */
  private int lastRun;

  private @Nullable PublishedRows hidden;

  PublishedRows(int labels, long steps) {
    this.labels = labels;
    this.steps = steps;
  }

  /** Reads the rows that a version has changed. */
  public static PublishedRows read(Decoder in, int labels, int hiddenUnits) throws IOException {
    RowCodec stored = RowCodec.open(in, labels);
    PublishedRows rows = new PublishedRows(labels, stored.steps());
    while (stored.next(in)) {
      rows.add(stored);
    }
    rows.hidden = hiddenUnits == 0 ? null : read(in, hiddenUnits, 0);
    return rows;
  }

  /** The changed rows that lead into the hidden layer, which there must be. */
  PublishedRows hidden() {
    return requireNonNull(hidden);
  }

  int labels() {
    return labels;
  }

  /** The learner's steps at the version that was read. */
  long steps() {
    return steps;
  }

  /** Where the next row would start. */
  int end() {
    return end;
  }

  int next(int row) {
    return row + ints[row + LENGTH];
  }

  long key(int row) {
    return longAt(row);
  }

  long lastUpdate(int row) {
    return longAt(row + LAST_UPDATE);
  }

  int cells(int row) {
    int cells = 0;
    for (int run = row + HEADER; run != next(row); run += 1 + CELL * cellsInRun(run)) {
      cells += cellsInRun(run);
    }
    return cells;
  }

  private int cellsInRun(int run) {
    return Integer.bitCount(ints[run] & RUN_MASK);
  }

  int servedAt(int row) {
    return ints[row + SERVED_AT];
  }

  void setServedAt(int row, int served) {
    ints[row + SERVED_AT] = served;
  }

  void forEachCell(int row, CellVisitor visitor) {
    for (int at = row + HEADER, last = next(row); at != last; ) {
      int run = ints[at++];
      for (int bits = run & RUN_MASK; bits != 0; bits &= bits - 1, at += CELL) {
        visitor.visit(
            (run >>> RUN_LABELS) + Integer.numberOfTrailingZeros(bits),
            intBitsToFloat(ints[at]),
            intBitsToFloat(ints[at + 1]));
      }
    }
  }

  /** Adds the row that the codec has just read, and returns its position. */
  int add(RowCodec stored) {
    int row = startRow(stored.key(), stored.lastUpdate());
    for (int cell = 0; cell < stored.cells(); cell++) {
      addCell(
          stored.label(cell),
          stored.value(cell, 0),
          stored.planes() > Row.DISTANCE ? stored.value(cell, Row.DISTANCE) : 0);
    }
    ints[row + LENGTH] = end - row;
    return row;
  }

  /** Adds a copy of another's row, without the cells whose averages equal their weights. */
  void addMovingCells(PublishedRows from, int row) {
    int copy = startRow(from.key(row), from.lastUpdate(row));
    from.forEachCell(
        row,
        (label, weight, distance) -> {
          if (distance != 0) {
            addCell(label, weight, distance);
          }
        });
    ints[copy + LENGTH] = end - copy;
    setServedAt(copy, from.servedAt(row));
  }

  private int startRow(long key, long lastUpdate) {
    int row = append(HEADER);
    setLong(row, key);
    setLong(row + LAST_UPDATE, lastUpdate);
    lastRun = 0;
    return row;
  }

  private void addCell(int label, float weight, float distance) {
    if (!continuesRun(label)) {
      lastRun = append(1);
      ints[lastRun] = label << RUN_LABELS;
    }
    ints[lastRun] |= 1 << (label - (ints[lastRun] >>> RUN_LABELS));
    int cell = append(CELL);
    ints[cell] = floatToRawIntBits(weight);
    ints[cell + 1] = floatToRawIntBits(distance);
  }

  /** Whether the label is in reach of the last run, and follows all that it has. */
  private boolean continuesRun(int label) {
    int bit = label - (ints[lastRun] >>> RUN_LABELS);
    return lastRun != 0 && bit > 0 && bit < RUN_LABELS && (ints[lastRun] & RUN_MASK) >>> bit == 0;
  }

  /** Drops the rows that fail a test. */
  void retain(IntPredicate keeps) {
    int kept = 0;
    for (int row = 0, next; row != end; row = next) {
      next = next(row);
      if (keeps.test(row)) {
        System.arraycopy(ints, row, ints, kept, next - row);
        kept += next - row;
      }
    }
    end = kept;
  }

  void clear() {
    end = 0;
  }

  /** Gives up the room to spare, if there is much. */
  void trim() {
    if (ints.length - end > end / 16) {
      ints = Arrays.copyOf(ints, end + end / 32);
    }
  }

  PublishedRows copy() {
    PublishedRows copy = new PublishedRows(labels, steps);
    copy.ints = ints.clone();
    copy.end = end;
    return copy;
  }

  private int append(int length) {
    if (ints.length - end < length) {
      ints = Arrays.copyOf(ints, Math.addExact(end, length + end / 5));
    }
    end += length;
    return end - length;
  }

  private long longAt(int at) {
    return (long) ints[at] << Integer.SIZE | Integer.toUnsignedLong(ints[at + 1]);
  }

  private void setLong(int at, long value) {
    ints[at] = (int) (value >>> Integer.SIZE);
    ints[at + 1] = (int) value;
  }
}
