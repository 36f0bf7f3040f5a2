package io.tagstream.weights;

import io.tagstream.math.VectorMath;

/**
 * The layout of one feature's weights in a {@link RowTable}'s array. A row goes by the position of
 * its first weight.
 *
 * <pre>
 * labels (if sparse) | last update, planes, shape | weights | distances | optimiser's state
 * </pre>
 *
 * A cell is what the row keeps for one label, and a plane is one quantity for every cell. A dense
 * row has a cell for every label, padded with zeros, and lies at an even position. A sparse row has
 * only the labels that it was updated for, and lies at an odd one. Integers are stored as raw bits.
 * A tagger's rows have one plane, and its dense rows have no header.
 */
final class Row {
  /** A dense row of zeros, which stands for any that does not exist. It has no header. */
  static final int ABSENT = 0;

  /** The plane of a learner's weights less their average, as of the row's last update. */
  static final int DISTANCE = 1;

  /** The first plane that belongs to the optimiser. */
  static final int STATE = 2;

  /** More than a row can record. */
  static final long MAX_STEPS = 1L << 60;

  static final int HEADER = 4;

  private static final int SHAPE = -1;
  private static final int PLANES = -2;
  private static final int LAST_UPDATE_LOW = -3;
  private static final int LAST_UPDATE_HIGH = -4;

  /**
   * With no more bits than these, neither half of a step reads as a NaN, which a JVM may change.
   */
  private static final int HALF_BITS = 30;

  private Row() {}

  /** Writes the header of a row of zeros, which has no cells yet if it is sparse. */
  static void start(float[] table, int row, int capacity, int planes) {
    setInt(table, row + SHAPE, capacity << 16 | (isDense(row) ? capacity : 0));
    setInt(table, row + PLANES, planes);
  }

  static boolean isDense(int row) {
    return (row & 1) == 0;
  }

  /** How many cells there is room for, and so how far apart the planes are. */
  static int capacity(float[] table, int row) {
    return intAt(table, row + SHAPE) >>> 16;
  }

  /** How many cells have a label. */
  static int cells(float[] table, int row) {
    return intAt(table, row + SHAPE) & 0xFFFF;
  }

  static int label(float[] table, int row, int cell) {
    return isDense(row) ? cell : intAt(table, row - HEADER - 1 - cell);
  }

  static int planes(float[] table, int row) {
    return intAt(table, row + PLANES);
  }

  static long lastUpdate(float[] table, int row) {
    return (long) intAt(table, row + LAST_UPDATE_HIGH) << HALF_BITS
        | intAt(table, row + LAST_UPDATE_LOW);
  }

  static void setLastUpdate(float[] table, int row, long step) {
    setInt(table, row + LAST_UPDATE_HIGH, (int) (step >>> HALF_BITS));
    setInt(table, row + LAST_UPDATE_LOW, (int) step & (1 << HALF_BITS) - 1);
  }

  /** The label's cell, added if it is new, or -1 if there is no room. */
  static int findOrAddCell(float[] table, int row, int label) {
    if (isDense(row)) {
      return label;
    }
    int cells = cells(table, row);
    for (int cell = 0; cell != cells; cell++) {
      if (label(table, row, cell) == label) {
        return cell;
      }
    }
    if (cells == capacity(table, row)) {
      return -1;
    }
    setInt(table, row - HEADER - 1 - cells, label);
    setInt(table, row + SHAPE, intAt(table, row + SHAPE) + 1);
    return cells;
  }

  /** A learner's weight less its decayed distance. */
  static float average(float[] table, int row, int cell, float decay) {
    float weight = table[row + cell];
    return decay == 0 ? weight : weight - table[row + capacity(table, row) + cell] * decay;
  }

  /**
   * {@code scores += (weight - distance * decay) * value}. With a decay of 0 the row may have no
   * plane of distances.
   */
  static void addTo(
      float[] table, int row, float decay, float value, float[] scores, int at, int stride) {
    if (isDense(row) && decay == 0) {
      VectorMath.add(scores, at, table, row, value, stride);
    } else if (isDense(row)) {
      VectorMath.addDifference(scores, at, table, row, row + stride, decay, value, stride);
    } else {
      for (int cell = 0, cells = cells(table, row); cell != cells; cell++) {
        scores[at + label(table, row, cell)] += average(table, row, cell, decay) * value;
      }
    }
  }

  static void decayDistance(float[] table, int row, float decay) {
    int capacity = capacity(table, row);
    if (isDense(row)) {
      VectorMath.scale(table, row + capacity, decay, capacity);
      return;
    }
    for (int i = row + capacity, end = i + cells(table, row); i != end; i++) {
      table[i] *= decay;
    }
  }

  private static int intAt(float[] table, int index) {
    return Float.floatToRawIntBits(table[index]);
  }

  private static void setInt(float[] table, int index, int value) {
    table[index] = Float.intBitsToFloat(value);
  }
}
