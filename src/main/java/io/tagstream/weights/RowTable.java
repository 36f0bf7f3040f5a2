package io.tagstream.weights;

import io.tagstream.math.Pages;
import io.tagstream.math.VectorMath;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/**
 * Rows of weights by key: flat {@link Pages} of {@link Row}s, and a {@link RowIndex}. Scoring waits
 * for memory, so nothing lies between a key and its weights but one entry of an index.
 *
 * <p>Rows are added at the end, or in the place of an outgrown one. Other gaps last until {@link
 * #moveRows}.
 */
final class RowTable {
  /** Rows this narrow are summed quicker than a sparse one is told from a dense one. */
  private static final int MAX_NARROW = 3 * VectorMath.BLOCK;

  private static final int GAP_SHARE = 8;

  /** What a table is for. */
  enum Use {
    /** Rows are kept small, and a page grows in large steps. */
    LEARNING(0.5f),
    /** Narrow rows are all dense, and there is little room to spare. */
    SERVING(0.125f);

    /** The share of the table that a page takes as room to spare when it grows. */
    private final float spareShare;

    Use(float spareShare) {
      this.spareShare = spareShare;
    }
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

  private final Pages pages;

  /**
   * For each capacity, the head of a list of outgrown sparse rows. Each holds the position of the
   * next in place of its last update.
   */
  private final int[] outgrown;

  private long gaps;
  private int size;

  RowTable(Use use, int labels) {
    this(use, labels, new RowIndex(), new Pages());
    // The absent row has a plane of distances too.
    pages.allocate(0, Row.STATE * stride, false, 0);
  }

  /** An exact copy, in which rows keep their positions. */
  RowTable(RowTable other) {
    this(other.use, other.stride, new RowIndex(other.index), new Pages(other.pages));
    gaps = other.gaps;
    size = other.size;
  }

  private RowTable(Use use, int labels, RowIndex index, Pages pages) {
    this.use = use;
    this.stride = VectorMath.pad(labels);
    this.sizes = RowSizes.of(labels);
    this.used = new int[stride];
    this.outgrown = new int[stride + 1];
    this.index = index;
    this.pages = pages;
  }

  /** The part of a key that a table keeps, and that files hold. */
  static long storedKey(long key) {
    return key & 0xBFFFFFFFBFFFFFFFL;
  }

  Pages pages() {
    return pages;
  }

  /** The page that holds a row, valid until a row is next added. */
  float[] page(int row) {
    return pages.page(row);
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
    int row = dense ? Row.ABSENT : reuse(capacity, planes);
    if (row == Row.ABSENT) {
      row = pages.allocate(lead(dense, capacity), capacity * planes, !dense, use.spareShare);
    }
    if (!dense || use == Use.LEARNING) {
      Row.start(page(row), row, capacity, planes);
    }
    int replaced = index.put(key, row);
    if (replaced == Row.ABSENT) {
      size++;
    } else {
      gaps += floats(replaced);
    }
    return row;
  }

  /** An outgrown row of this shape, set to zeros, or {@link Row#ABSENT}. */
  private int reuse(int capacity, int planes) {
    int row = outgrown[capacity];
    if (row == Row.ABSENT || planes(row) != planes) {
      return Row.ABSENT;
    }
    outgrown[capacity] = (int) Row.lastUpdate(page(row), row);
    Row.setLastUpdate(page(row), row, 0);
    gaps -= floats(row);
    Arrays.fill(page(row), Pages.offset(row), Pages.offset(row) + capacity * planes, 0);
    return row;
  }

  private int floats(int row) {
    return lead(Row.isDense(row), capacity(row)) + capacity(row) * planes(row);
  }

  /** Replaces a learner's sparse row by a larger copy. A later row will take its place. */
  int grow(long key, int row, IntUnaryOperator cellsForUsed) {
    int copy = put(key, this, row, cellsForUsed);
    Row.setLastUpdate(page(row), row, outgrown[capacity(row)]);
    outgrown[capacity(row)] = row;
    return copy;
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
    Arrays.fill(page(row), Pages.offset(row), Pages.offset(row) + capacity(row), 0);
    if (!Row.isDense(row)) {
      Row.start(page(row), row, capacity(row), 1);
    }
    return row;
  }

  /**
   * Gives the key a copy of a table's row, in the shape for so many cells. It may be this table.
   */
  private int put(long key, RowTable from, int row, IntUnaryOperator cellsForUsed) {
    float[] source = from.page(row);
    int planes = from.planes(row);
    int count = from.usedCells(row, planes, used);
    int copy = add(key, cellsForUsed.applyAsInt(count), planes);
    if (use == Use.LEARNING) {
      Row.setLastUpdate(page(copy), copy, Row.lastUpdate(source, row));
    }
    int capacity = from.capacity(row);
    int newCapacity = capacity(copy);
    for (int i = 0; i != count; i++) {
      int to = Row.weightAt(page(copy), copy, Row.label(source, row, used[i]));
      for (int plane = 0; plane != planes; plane++) {
        page(copy)[to + plane * newCapacity] =
            source[Pages.offset(row) + plane * capacity + used[i]];
      }
    }
    return copy;
  }

  /** How many cells a row has room for, and so how far apart its planes are. */
  int capacity(int row) {
    return Row.isDense(row) ? stride : Row.capacity(page(row), row);
  }

  int planes(int row) {
    return use == Use.SERVING ? 1 : Row.planes(page(row), row);
  }

  /** See {@link Row#addTo}. */
  void addTo(int row, float decay, float value, float[] scores, int at) {
    Row.addTo(page(row), row, decay, value, scores, at, stride);
  }

  /**
   * Lists the cells that hold something in the first planes, and returns how many there are. The
   * list needs room for a stride.
   */
  int usedCells(int row, int planes, int[] list) {
    int count = 0;
    float[] page = page(row);
    int capacity = capacity(row);
    for (int cell = 0, cells = Row.isDense(row) ? stride : Row.cells(page(row), row);
        cell != cells;
        cell++) {
      int bits = 0;
      for (int plane = 0; plane != planes; plane++) {
        bits |= Float.floatToRawIntBits(page[Pages.offset(row) + plane * capacity + cell]);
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

  /** Whether gaps take so much room that moving the rows is worth its time. */
  boolean hasManyGaps() {
    return gaps > pages.used() / GAP_SHARE;
  }

  /**
   * Moves the rows that pass a test to a new table, without gaps and laid out for so many labels.
   * This table is emptied page by page meanwhile, so the two take little more memory than one. It
   * must not be used again.
   */
  RowTable moveRows(int labels, Filter keeps) {
    long[] keys = new long[size];
    long[] byPosition = new long[size];
    int[] count = {0};
    forEach(
        (key, row) -> {
          if (keeps.test(key, row)) {
            keys[count[0]] = key;
            byPosition[count[0]] = (long) row << Integer.SIZE | count[0]++;
          }
        });
    index.clear();
    RowTable moved = new RowTable(use, labels);
    Arrays.sort(byPosition, 0, count[0]);
    for (int i = 0; i < count[0]; i++) {
      int row = (int) (byPosition[i] >> Integer.SIZE);
      pages.releaseBefore(row);
      moved.put(keys[(int) byPosition[i]], this, row, cells -> cells);
    }
    return moved;
  }

  RowTable moveRows(int labels) {
    return moveRows(labels, (key, row) -> true);
  }

  /** The visitor must add no row. */
  <E extends Exception> void forEach(Visitor<E> visitor) throws E {
    index.forEach(visitor);
  }
}
