package io.tagstream.weights;

import java.util.Arrays;

/**
 * An open-addressing map of rows, which carry their own keys. Look-ups are bound by cache misses,
 * so the index is small, as in a Swiss table: a control byte from the key for each slot, eight to a
 * word and searched at once. A key without a row seldom touches anything else.
 */
final class RowMap {
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = ONES << 7;

  private final int stride;

  /** Zero in a free slot. A key's slot is the first one with room from the start of its word on. */
  private long[] controls;

  /** Free slots, and one more at the end, hold {@link #absent}. */
  private float[][] rows;

  private final float[] absent;
  private int size;

  /** Receives the rows of a map. */
  interface Visitor<E extends Exception> {
    void visit(float[] row) throws E;
  }

  /** For rows that are added to scores of this width. */
  RowMap(int expected, int stride) {
    this.stride = stride;
    absent = Row.dense(0, stride, Row.STATE);
    allocate(expected);
  }

  /** A map of the same rows, which are shared and not copied. */
  RowMap(RowMap other) {
    this.stride = other.stride;
    this.absent = other.absent;
    this.controls = other.controls.clone();
    this.rows = other.rows.clone();
    this.size = other.size;
  }

  private void allocate(int expected) {
    int slots = Integer.highestOneBit(Math.max(expected, 8) * 4 - 1);
    size = 0;
    controls = new long[slots / Long.BYTES];
    rows = new float[slots + 1][];
    Arrays.fill(rows, absent);
  }

  int size() {
    return size;
  }

  int stride() {
    return stride;
  }

  /** These rows laid out for scores of another width; this map if the width is the same. */
  RowMap withStride(int newStride) {
    if (newStride == stride) {
      return this;
    }
    RowMap wider = new RowMap(size, newStride);
    forEach(row -> wider.put(Row.isDense(row) ? Row.reshape(row, newStride, false) : row));
    return wider;
  }

  /** A row of zeros that stands for any that does not exist. */
  float[] absent() {
    return absent;
  }

  float[] get(long key) {
    int slot = probe(key);
    return rows[isMatch(slot, key) ? slot : search(key)];
  }

  /**
   * Writes the slot of each key, and returns the rows by slot. Neither pass has a branch that is
   * hard to predict, so the cache misses of many keys overlap.
   */
  float[][] find(long[] keys, int count, int[] slots) {
    for (int i = 0; i < count; i++) {
      slots[i] = probe(keys[i]);
    }
    for (int i = 0; i < count; i++) {
      if (!isMatch(slots[i], keys[i])) {
        slots[i] = search(keys[i]);
      }
    }
    return rows;
  }

  /**
   * The first slot of the key's word with its control byte; the extra slot if a free one comes
   * first.
   */
  private int probe(long key) {
    int word = word(key);
    long held = controls[word];
    long free = zeroBytes(held);
    long stops = free | zeroBytes(held ^ control(key) * ONES);
    // In a full word without that byte this is the last slot, which then fails to match.
    int bit = Long.numberOfTrailingZeros(stops | Long.MIN_VALUE);
    int ifFree = -((int) (free >>> bit) & 1);
    return (word * Long.BYTES + (bit >>> 3)) & ~ifFree | (rows.length - 1) & ifFree;
  }

  /** The high bit of the lowest zero byte is set, and none below it. */
  private static long zeroBytes(long word) {
    return (word - ONES) & ~word & HIGH_BITS;
  }

  private boolean isMatch(int slot, long key) {
    long unlessExtra = slot - (rows.length - 1) >> 31;
    return ((Row.key(rows[slot]) ^ Row.storedKey(key)) & unlessExtra) == 0;
  }

  /** The slot that holds the key, or the free one where it belongs. */
  private int search(long key) {
    int slot = word(key) * Long.BYTES;
    while (controlAt(slot) != 0
        && (controlAt(slot) != control(key) || Row.key(rows[slot]) != Row.storedKey(key))) {
      slot = (slot + 1) & (rows.length - 2);
    }
    return slot;
  }

  void put(float[] row) {
    long key = Row.key(row);
    int slot = search(key);
    size += controlAt(slot) == 0 ? 1 : 0;
    controls[slot / Long.BYTES] |= control(key) << slot * Byte.SIZE;
    rows[slot] = row;
    reserve(size);
  }

  void putAll(RowMap others) {
    // Keys come in slot order, and would cluster in a table that is too small for them.
    reserve(others.size);
    others.forEach(this::put);
  }

  <E extends Exception> void forEach(Visitor<E> visitor) throws E {
    for (float[] row : rows) {
      if (row != absent) {
        visitor.visit(row);
      }
    }
  }

  private void reserve(int entries) {
    if (2 * entries > rows.length) {
      float[][] old = rows;
      allocate(entries);
      for (float[] row : old) {
        if (row != absent) {
          put(row);
        }
      }
    }
  }

  private int word(long key) {
    return (int) (key >>> 32) & (controls.length - 1);
  }

  private long controlAt(int slot) {
    return controls[slot / Long.BYTES] >>> slot * Byte.SIZE & 0xFF;
  }

  private static long control(long key) {
    return key & 0xFF | ((key & 0xFF) - 1 >>> 63);
  }
}
