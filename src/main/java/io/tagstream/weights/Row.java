package io.tagstream.weights;

import io.tagstream.math.RowGather;
import io.tagstream.math.VectorMath;
import java.util.Arrays;

/**
 * The layout of one feature's weights in a single float array, so that reading a rare feature
 * touches one cache line.
 *
 * <p>A cell is what the row keeps for one label, and a plane is one of those quantities for every
 * cell: the weights, their distances from the average, the optimiser's state. After a header come
 * planes of {@code capacity} floats. A dense row has a cell for every label. A sparse row has only
 * the labels that it was updated for, and lists them between the header and the planes. Integers
 * are stored as raw bits.
 */
final class Row {
  /** The current weight. */
  static final int WEIGHT = 0;

  /** The weight less its average, as of the row's last update. */
  static final int DISTANCE = 1;

  /** The first plane that belongs to the optimiser. */
  static final int STATE = 2;

  /** More than a row can record. */
  static final long MAX_STEPS = 1L << 60;

  private static final int SHAPE = 0;
  private static final int LAST_UPDATE_HIGH = 1;
  private static final int LAST_UPDATE_LOW = 2;
  private static final int KEY_HIGH = 3;
  private static final int KEY_LOW = 4;
  private static final int HEADER = 5;
  private static final int DENSE = 0xFFFF;
  private static final int HALF_BITS = 30;
  private static final int SPARSE_SHARE = 8;
  private static final int OVERHEAD_BYTES = 36;

  private Row() {}

  /** An empty row with room for so many cells: sparse until a fair share of the labels is used. */
  static float[] allocate(long key, int cells, int stride, int planes) {
    if (!staysSparse(cells, stride)) {
      return dense(key, stride, planes);
    }
    int capacity = Math.max(cells, 1);
    return withHeader(new float[HEADER + capacity * (planes + 1)], key, capacity << 16);
  }

  /** The most that a row with these cells in use can take, with its share of the index. */
  static int bytesAtMost(float[] row, int stride) {
    int planes = planes(row);
    return bytesAtMost(usedCells(row, planes).length, stride, planes);
  }

  static int bytesAtMost(int used, int stride, int planes) {
    int cells = withSpare(used);
    return OVERHEAD_BYTES
        + Float.BYTES
            * (HEADER + (staysSparse(cells, stride) ? cells * (planes + 1) : stride * planes));
  }

  /** The most by which each further cell raises that, on average. */
  static int cellBytesAtMost(int planes) {
    return Float.BYTES * planes * SPARSE_SHARE * 3 / 2;
  }

  private static boolean staysSparse(int cells, int stride) {
    return cells <= 4 || cells * SPARSE_SHARE <= stride;
  }

  private static int withSpare(int used) {
    return used + Math.max(2, used / 2);
  }

  static float[] dense(long key, int stride, int planes) {
    return withHeader(new float[HEADER + stride * planes], key, stride << 16 | DENSE);
  }

  private static float[] withHeader(float[] row, long key, int shape) {
    setInt(row, SHAPE, shape);
    setInt(row, KEY_HIGH, (int) (storedKey(key) >>> 32));
    setInt(row, KEY_LOW, (int) storedKey(key));
    return row;
  }

  /** A key less two bits, so that neither half reads as a NaN, whose bits a JVM may change. */
  static long storedKey(long key) {
    return key & 0xBFFFFFFFBFFFFFFFL;
  }

  static long key(float[] row) {
    return (long) intAt(row, KEY_HIGH) << 32 | Integer.toUnsignedLong(intAt(row, KEY_LOW));
  }

  static int capacity(float[] row) {
    return intAt(row, SHAPE) >>> 16;
  }

  static boolean isDense(float[] row) {
    return (intAt(row, SHAPE) & DENSE) == DENSE;
  }

  /** How many cells are in use. */
  static int cells(float[] row) {
    return isDense(row) ? capacity(row) : intAt(row, SHAPE) & DENSE;
  }

  static int label(float[] row, int cell) {
    return isDense(row) ? cell : intAt(row, HEADER + cell);
  }

  /** Where a plane starts. */
  static int plane(float[] row, int plane) {
    return HEADER + capacity(row) * (isDense(row) ? plane : plane + 1);
  }

  static int planes(float[] row) {
    return (row.length - plane(row, 0)) / capacity(row);
  }

  static long lastUpdate(float[] row) {
    return (long) intAt(row, LAST_UPDATE_HIGH) << HALF_BITS | intAt(row, LAST_UPDATE_LOW);
  }

  static void setLastUpdate(float[] row, long step) {
    setInt(row, LAST_UPDATE_HIGH, (int) (step >>> HALF_BITS));
    setInt(row, LAST_UPDATE_LOW, (int) step & (1 << HALF_BITS) - 1);
  }

  /** The label's cell, added if it is new, or -1 if there is no room. */
  static int findOrAddCell(float[] row, int label) {
    if (isDense(row)) {
      return label;
    }
    int cells = cells(row);
    for (int cell = 0; cell < cells; cell++) {
      if (intAt(row, HEADER + cell) == label) {
        return cell;
      }
    }
    if (cells == capacity(row)) {
      return -1;
    }
    setInt(row, HEADER + cells, label);
    setInt(row, SHAPE, intAt(row, SHAPE) + 1);
    return cells;
  }

  /** A copy in a new shape, with room for some more labels if asked. */
  static float[] reshape(float[] row, int stride, boolean withSpareCells) {
    int planes = planes(row);
    int[] used = usedCells(row, planes);
    return copy(
        row,
        used,
        allocate(key(row), withSpareCells ? withSpare(used.length) : used.length, stride, planes));
  }

  static float[] asDense(float[] row, int stride) {
    return copy(row, usedCells(row, planes(row)), dense(key(row), stride, planes(row)));
  }

  private static float[] copy(float[] row, int[] used, float[] copy) {
    int planes = planes(row);
    setLastUpdate(copy, lastUpdate(row));
    for (int cell : used) {
      int moved = findOrAddCell(copy, label(row, cell));
      for (int plane = 0; plane < planes; plane++) {
        copy[plane(copy, plane) + moved] = row[plane(row, plane) + cell];
      }
    }
    return copy;
  }

  /** A row whose only plane is this one's average; dense whatever it holds, if asked. */
  static float[] averaged(float[] row, float decay, int stride, boolean dense) {
    int[] used = usedCells(row, decay == 0 ? 1 : 2);
    float[] copy = allocate(key(row), dense ? stride : used.length, stride, 1);
    for (int cell : used) {
      copy[plane(copy, WEIGHT) + findOrAddCell(copy, label(row, cell))] = average(row, cell, decay);
    }
    return copy;
  }

  /** The cells that hold something in the first planes. */
  static int[] usedCells(float[] row, int planes) {
    int[] used = new int[cells(row)];
    int count = 0;
    int capacity = capacity(row);
    int first = plane(row, WEIGHT);
    for (int cell = 0; cell < used.length; cell++) {
      for (int plane = 0; plane < planes; plane++) {
        if (row[first + plane * capacity + cell] != 0) {
          used[count++] = cell;
          break;
        }
      }
    }
    return count == used.length ? used : Arrays.copyOf(used, count);
  }

  /** A cell's weight less its decayed distance. */
  static float average(float[] row, int cell, float decay) {
    float weight = row[plane(row, WEIGHT) + cell];
    return decay == 0 ? weight : weight - row[plane(row, DISTANCE) + cell] * decay;
  }

  /** Tells {@link VectorMath#addRows} how to recognise and read a dense row. */
  static void describeDense(RowGather gather, int stride) {
    gather.setDenseLayout(stride << 16 | DENSE, HEADER, stride);
  }

  /**
   * {@code scores += (weight - distance * decay) * value}. With a decay of 0 the row may have no
   * plane of distances.
   */
  static void addTo(float[] row, float decay, float value, float[] scores, int at) {
    int capacity = capacity(row);
    int distances = decay == 0 ? 0 : capacity;
    if (isDense(row)) {
      VectorMath.addDifference(scores, at, row, HEADER, HEADER + distances, decay, value, capacity);
      return;
    }
    for (int i = HEADER, end = HEADER + cells(row); i != end; i++) {
      scores[at + intAt(row, i)] +=
          (row[i + capacity] - row[i + capacity + distances] * decay) * value;
    }
  }

  static void decayDistance(float[] row, float decay) {
    int start = plane(row, DISTANCE);
    if (isDense(row)) {
      VectorMath.scale(row, start, decay, capacity(row));
      return;
    }
    for (int i = start, end = start + cells(row); i < end; i++) {
      row[i] *= decay;
    }
  }

  private static int intAt(float[] row, int index) {
    return Float.floatToRawIntBits(row[index]);
  }

  private static void setInt(float[] row, int index, int value) {
    row[index] = Float.intBitsToFloat(value);
  }
}
