package io.tagstream.weights;

import io.tagstream.data.Limits;
import io.tagstream.features.DenseBlock;
import io.tagstream.features.Features;
import io.tagstream.features.GroupKey;
import io.tagstream.math.Scratch;
import io.tagstream.math.VectorMath;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;

/**
 * Rows of weights by key: one flat array of {@link Row}s, and a {@link RowIndex} for each size of
 * group. Scoring waits for memory, so nothing lies between a key and its weights but one entry of
 * an index.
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

  /** By the number of members, less one. */
  private final RowIndex[] indexes = new RowIndex[GroupKey.MAX_MEMBERS];

  /** The buffer for {@link #usedCells} while the table changes. */
  private final int[] used;

  /** Every step reads these rows, and they stay where they are once all are dense. */
  private final Map<DenseBlock.Kind, int[]> blocks = new ConcurrentHashMap<>();

  private float[] floats;
  private int end;
  private int gaps;
  private int size;

  RowTable(Use use, int labels) {
    this.use = use;
    this.stride = VectorMath.pad(labels);
    this.sizes = RowSizes.of(labels);
    this.used = new int[stride];
    Arrays.setAll(indexes, i -> new RowIndex(i + 1));
    // The absent row has a plane of distances too.
    end = Row.STATE * stride;
    floats = new float[end];
  }

  /** An exact copy, in which rows keep their positions. */
  RowTable(RowTable other) {
    this(other.use, other.stride);
    Arrays.setAll(indexes, i -> new RowIndex(other.indexes[i]));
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

  /** The key's row, or {@link Row#ABSENT}. */
  int find(long key) {
    int member = GroupKey.member(key);
    RowIndex index = indexes[GroupKey.members(key) - 1];
    return index.entries()[index.find(key - member) + member];
  }

  /** Finds the rows of the grid's templates from one on: for each item in turn, a row for each. */
  int[] findAll(Features features, int firstTemplate, Scratch scratch) {
    int width = features.templates() - firstTemplate;
    int items = features.items();
    int[] rows = scratch.temporaryInts(0, items * width);
    int[] found = scratch.temporaryInts(1, 2 * (items + GroupKey.MAX_MEMBERS));
    for (int column = 0, members; column < width; column += members) {
      int template = firstTemplate + column;
      members = features.groupSize(template);
      long[] keys = features.keys(template);
      int start = features.firstKey(template);
      if (members == 1) {
        findAll(keys, start, items, found);
        for (int item = 0, to = column; item != items; item++, to += width) {
          rows[to] = found[item];
        }
        continue;
      }
      RowIndex index = indexes[members - 1];
      index.findAll(keys, start, items + members - 1, found);
      int[] entries = index.entries();
      for (int member = 0; member != members; member++) {
        for (int item = 0, to = column + member; item != items; item++, to += width) {
          rows[to] = entries[found[item + member] + member];
        }
      }
    }
    return rows;
  }

  /** The rows of so many keys. */
  int[] findAll(IntToLongFunction keys, int count) {
    long[] sought = new long[count];
    for (int i = 0; i < count; i++) {
      sought[i] = keys.applyAsLong(i);
    }
    int[] rows = new int[2 * count];
    findAll(sought, 0, count, rows);
    return Arrays.copyOf(rows, count);
  }

  /** The rows of a dense block, not to be changed. */
  int[] findAll(DenseBlock.Kind block) {
    int[] rows = blocks.get(block);
    if (rows == null) {
      rows = findAll(block::key, block.dimensions());
      if (Arrays.stream(rows).allMatch(row -> row != Row.ABSENT && Row.isDense(row))) {
        blocks.put(block, rows);
      }
    }
    return rows;
  }

  /** For keys of which most are groups of one. */
  private void findAll(long[] keys, int start, int count, int[] rows) {
    indexes[0].findAll(keys, start, count, rows);
    int[] entries = indexes[0].entries();
    for (int i = 0; i != count; i++) {
      rows[i] = GroupKey.members(keys[start + i]) == 1 ? entries[rows[i]] : find(keys[start + i]);
    }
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
    int member = GroupKey.member(key);
    RowIndex index = indexes[GroupKey.members(key) - 1];
    int entry = index.add(key - member) + member;
    int replaced = index.entries()[entry];
    index.entries()[entry] = row;
    if (replaced == Row.ABSENT) {
      size++;
    } else {
      gaps +=
          lead(Row.isDense(replaced), capacity(replaced)) + capacity(replaced) * planes(replaced);
      if (Row.isDense(replaced)) {
        blocks.clear();
      }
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
    for (RowIndex index : indexes) {
      index.forEach(visitor);
    }
  }
}
