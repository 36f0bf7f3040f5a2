package io.tagstream.weights;

import static io.tagstream.math.Pages.offset;

import io.tagstream.math.VectorMath;

/**
 * The layout of one feature's weights in a {@link RowTable}'s pages. A row goes by the position of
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
  static void start(float[] page, int row, int capacity, int planes) {
    setInt(page, offset(row) + SHAPE, capacity << 16 | (isDense(row) ? capacity : 0));
    setInt(page, offset(row) + PLANES, planes);
  }

  /** Where in its page the label's weight is. The row must have room for it. */
  static int weightAt(float[] page, int row, int label) {
    return offset(row) + findOrAddCell(page, row, label);
  }

  static boolean isDense(int row) {
    return (row & 1) == 0;
  }

  /** How many cells there is room for, and so how far apart the planes are. */
  static int capacity(float[] page, int row) {
    return intAt(page, offset(row) + SHAPE) >>> 16;
  }

  /** How many cells have a label. */
  static int cells(float[] page, int row) {
    return intAt(page, offset(row) + SHAPE) & 0xFFFF;
  }

  static int label(float[] page, int row, int cell) {
    return isDense(row) ? cell : intAt(page, offset(row) - HEADER - 1 - cell);
  }

  static int planes(float[] page, int row) {
    return intAt(page, offset(row) + PLANES);
  }

  static long lastUpdate(float[] page, int row) {
    return (long) intAt(page, offset(row) + LAST_UPDATE_HIGH) << HALF_BITS
        | intAt(page, offset(row) + LAST_UPDATE_LOW);
  }

  static void setLastUpdate(float[] page, int row, long step) {
    setInt(page, offset(row) + LAST_UPDATE_HIGH, (int) (step >>> HALF_BITS));
    setInt(page, offset(row) + LAST_UPDATE_LOW, (int) step & (1 << HALF_BITS) - 1);
  }

  /** The label's cell, added if it is new, or -1 if there is no room. */
  static int findOrAddCell(float[] page, int row, int label) {
    if (isDense(row)) {
      return label;
    }
    int cells = cells(page, row);
    for (int cell = 0; cell != cells; cell++) {
      if (label(page, row, cell) == label) {
        return cell;
      }
    }
    if (cells == capacity(page, row)) {
      return -1;
    }
    setInt(page, offset(row) - HEADER - 1 - cells, label);
    setInt(page, offset(row) + SHAPE, intAt(page, offset(row) + SHAPE) + 1);
    return cells;
  }

  /** A learner's weight less its decayed distance. */
  static float average(float[] page, int row, int cell, float decay) {
    float weight = page[offset(row) + cell];
    return decay == 0 ? weight : weight - page[offset(row) + capacity(page, row) + cell] * decay;
  }

  /**
   * {@code scores += (weight - distance * decay) * value}. With a decay of 0 the row may have no
   * plane of distances.
   */
  static void addTo(
      float[] page, int row, float decay, float value, float[] scores, int at, int stride) {
    if (isDense(row) && decay == 0) {
      VectorMath.add(scores, at, page, offset(row), value, stride);
    } else if (isDense(row)) {
      VectorMath.addDifference(
          scores, at, page, offset(row), offset(row) + stride, decay, value, stride);
    } else {
      for (int cell = 0, cells = cells(page, row); cell != cells; cell++) {
        scores[at + label(page, row, cell)] += average(page, row, cell, decay) * value;
      }
    }
  }

  static void decayDistance(float[] page, int row, float decay) {
    int capacity = capacity(page, row);
    if (isDense(row)) {
      VectorMath.scale(page, offset(row) + capacity, decay, capacity);
      return;
    }
    for (int i = offset(row) + capacity, end = i + cells(page, row); i != end; i++) {
      page[i] *= decay;
    }
  }

  private static int intAt(float[] page, int index) {
    return Float.floatToRawIntBits(page[index]);
  }

  private static void setInt(float[] page, int index, int value) {
    page[index] = Float.intBitsToFloat(value);
  }
}
