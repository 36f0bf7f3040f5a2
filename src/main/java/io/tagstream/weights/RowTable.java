package io.tagstream.weights;

import io.tagstream.data.Limits;
import io.tagstream.math.VectorMath;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/**
 * Rows of weights by key: one flat array of {@link Row}s, and a {@link RowIndex}. Scoring waits for
 * memory, so nothing lies between a key and its weights but one entry of an index.
 *
 * <p>Rows are added at the end. One that is replaced leaves a gap, until the table is {@link #copy
 * copied}.
 */
final class RowTable {
  /** Rows this narrow are summed quicker than a sparse one is told from a dense one. */
  private static final int MAX_NARROW = 3 * VectorMath.BLOCK;

  private static final int MAX_FLOATS = Integer.MAX_VALUE - 8;
  private static final int MAX_QUICK_GROWTH = 4 << 20;
  private static final int FIRST_ESTIMATE_AT = 1024;
  private static final int MAX_ESTIMATE_AHEAD = 4;

  /** What a table is for. */
  enum Use {
    /** Rows are kept small, and the array grows in large steps. */
    LEARNING,
    /** Narrow rows are all dense, and the array has little room to spare. */
    SERVING
  }

  /** Receives the rows of a table. */
  interface Visitor<E extends Exception> {
    void visit(long key, int row) throws E;
  }

  /** Chooses among the rows of a table. */
  interface Filter {
    boolean test(long key, int row);
  }

  private final Use use;
  private final int stride;
  private final RowSizes sizes;

  private final RowIndex index;

  /** The buffer for {@link #usedCells} while the table changes. */
  private final int[] used;

  private float[] floats;
  private int end;
  private int gaps;
  private int size;

  RowTable(Use use, int labels) {
    this(use, labels, new RowIndex());
  }

  private RowTable(Use use, int labels, RowIndex index) {
    this.use = use;
    this.stride = VectorMath.pad(labels);
    this.sizes = RowSizes.of(labels);
    this.used = new int[stride];
    this.index = index;
    // The absent row has a plane of distances too.
    end = Row.STATE * stride;
    floats = new float[end];
  }

  /** An exact copy, in which rows keep their positions. */
  RowTable(RowTable other) {
    this(other.use, other.stride, new RowIndex(other.index));
    floats = other.floats.clone();
    end = other.end;
    gaps = other.gaps;
    size = other.size;
  }

  /** The part of a key that a table keeps, and that files hold. */
  static long storedKey(long key) {
    return key & 0xBFFFFFFFBFFFFFFFL;
  }

  /** Valid until a row is next added. */
  float[] floats() {
    return floats;
  }

  /** The number of rows. */
  int size() {
    return size;
  }

  /** The capacity of a dense row. */
  int stride() {
    return stride;
  }

  RowSizes sizes() {
    return sizes;
  }

  RowIndex index() {
    return index;
  }

  /** The key's row, or {@link Row#ABSENT}. */
  int find(long key) {
    return index.find(key);
  }

  /** Gives the key a new row of zeros with room for so many cells, in place of any that it had. */
  int add(long key, int cells, int planes) {
    boolean dense =
        cells >= stride || use == Use.SERVING && stride <= MAX_NARROW || !sizes.staysSparse(cells);
    return add(key, dense, dense ? stride : Math.max(cells, 1), planes);
  }

  private int add(long key, boolean dense, int capacity, int planes) {
    int earliest = end + lead(dense, capacity);
    int row = dense ? earliest + Row.HEADER - 1 & -Row.HEADER : earliest | 1;
    reserve((long) row + capacity * planes);
    end = row + capacity * planes;
    if (!dense || use == Use.LEARNING) {
      Row.start(floats, row, capacity, planes);
    }
    int replaced = index.put(key, row);
    if (replaced == Row.ABSENT) {
      size++;
    } else {
      gaps +=
          lead(Row.isDense(replaced), capacity(replaced)) + capacity(replaced) * planes(replaced);
    }
    return row;
  }

  /** The floats that come before a row's first weight. */
  private int lead(boolean dense, int capacity) {
    int header = use == Use.LEARNING ? Row.HEADER : 0;
    return dense ? header : Row.HEADER + capacity;
  }

  /** Empties a tagger's row, or gives the key a new one if that has no room for so many cells. */
  int renew(long key, int row, int cells) {
    if (row == Row.ABSENT || capacity(row) < cells) {
      return add(key, cells, 1);
    }
    Arrays.fill(floats, row, row + capacity(row), 0);
    if (!Row.isDense(row)) {
      Row.start(floats, row, capacity(row), 1);
    }
    return row;
  }

  /**
   * Gives the key a copy of a table's row, in the shape for so many cells. It may be this table.
   */
  int put(long key, RowTable from, int row, IntUnaryOperator cellsForUsed) {
    float[] source = from.floats;
    int planes = from.planes(row);
    int count = from.usedCells(row, planes, used);
    int copy = add(key, cellsForUsed.applyAsInt(count), planes);
    if (use == Use.LEARNING) {
      Row.setLastUpdate(floats, copy, Row.lastUpdate(source, row));
    }
    int capacity = from.capacity(row);
    int newCapacity = capacity(copy);
    for (int i = 0; i != count; i++) {
      int cell = Row.findOrAddCell(floats, copy, Row.label(source, row, used[i]));
      for (int plane = 0; plane != planes; plane++) {
        floats[copy + plane * newCapacity + cell] = source[row + plane * capacity + used[i]];
      }
    }
    return copy;
  }

  /** How many cells a row has room for, and so how far apart its planes are. */
  int capacity(int row) {
    return Row.isDense(row) ? stride : Row.capacity(floats, row);
  }

  int planes(int row) {
    return use == Use.SERVING ? 1 : Row.planes(floats, row);
  }

  /** See {@link Row#addTo}. */
  void addTo(int row, float decay, float value, float[] scores, int at) {
    Row.addTo(floats, row, decay, value, scores, at, stride);
  }

  /**
   * Lists the cells that hold something in the first planes, and returns how many there are. The
   * list needs room for a stride.
   */
  int usedCells(int row, int planes, int[] list) {
    int count = 0;
    int capacity = capacity(row);
    for (int cell = 0, cells = Row.isDense(row) ? stride : Row.cells(floats, row);
        cell != cells;
        cell++) {
      int bits = 0;
      for (int plane = 0; plane != planes; plane++) {
        bits |= Float.floatToRawIntBits(floats[row + plane * capacity + cell]);
      }
      // Without a branch, as used cells come in no order. The sign of a zero does not count.
      list[count] = cell;
      count += -(bits & Integer.MAX_VALUE) >>> 31;
    }
    return count;
  }

  /** What a learner's row counts against the setting {@code memory}. */
  int bytesAtMost(int row) {
    return sizes.bytesAtMost(usedCells(row, planes(row), used), planes(row));
  }

  /** Whether gaps take so much of the array that a copy is worth its time. */
  boolean hasManyGaps() {
    return gaps > end / (use == Use.LEARNING ? 4 : 8);
  }

  /** The rows that pass a test, without gaps, and laid out for so many labels. */
  RowTable copy(int labels, Filter keeps) {
    RowTable copy = new RowTable(use, labels);
    copy.resize(copy.end + (long) end - gaps);
    forEach(
        (key, row) -> {
          if (keeps.test(key, row)) {
            copy.put(key, this, row, used -> used);
          }
        });
    return copy;
  }

  RowTable copy(int labels) {
    return copy(labels, (key, row) -> true);
  }

  /**
   * Makes room, from time to time, for a table that is being filled to so many rows. The count may
   * be damaged, so it is trusted only up to a few times the rows so far.
   */
  void expect(int rows) {
    if (size >= FIRST_ESTIMATE_AT && Integer.bitCount(size) == 1) {
      double times = Math.min(MAX_ESTIMATE_AHEAD, (double) rows / size);
      resize(Math.max(floats.length, (long) (end * times)));
    }
  }

  /** Gives up the room to spare, if there is much. */
  RowTable trim() {
    if (floats.length - end > end / 8) {
      resize(end);
    }
    return this;
  }

  private void reserve(long length) {
    if (length > floats.length) {
      Limits.check(
          length * Float.BYTES, (long) MAX_FLOATS * Float.BYTES, "bytes of weights in one model");
      resize(
          length
              + Math.max(
                  length / 8, use == Use.LEARNING ? Math.min(length / 2, MAX_QUICK_GROWTH) : 0));
    }
  }

  private void resize(long length) {
    if (length != floats.length) {
      floats = Arrays.copyOf(floats, (int) Math.min(length, MAX_FLOATS));
    }
  }

  /** The visitor must add no row. */
  <E extends Exception> void forEach(Visitor<E> visitor) throws E {
    index.forEach(visitor);
  }
}
