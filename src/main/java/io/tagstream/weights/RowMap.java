package io.tagstream.weights;

import org.jspecify.annotations.Nullable;

/** An open-addressing map from hashed keys to rows. */
final class RowMap {
  private long[] keys;
  private float[][] rows;
  private int size;

  /** Receives the entries of a map. */
  interface Visitor<E extends Exception> {
    void visit(long key, float[] row) throws E;
  }

  RowMap(int expected) {
    int slots = Integer.highestOneBit(Math.max(expected, 4) * 4 - 1);
    keys = new long[slots];
    rows = new float[slots][];
  }

  int size() {
    return size;
  }

  float @Nullable [] get(long key) {
    return rows[slot(key)];
  }

  void put(long key, float[] row) {
    int slot = slot(key);
    if (rows[slot] == null) {
      keys[slot] = stored(key);
      size++;
    }
    rows[slot] = row;
    if (2 * size > keys.length) {
      reserve(size);
    }
  }

  void putAll(RowMap others) {
    // Keys come in slot order, and would pile up in a table that is too small for them.
    reserve(others.size);
    others.forEach(this::put);
  }

  <E extends Exception> void forEach(Visitor<E> visitor) throws E {
    for (int slot = 0; slot < keys.length; slot++) {
      if (keys[slot] != 0) {
        visitor.visit(keys[slot], rows[slot]);
      }
    }
  }

  private void reserve(int entries) {
    if (2 * entries > keys.length) {
      RowMap larger = new RowMap(entries);
      forEach(larger::put);
      keys = larger.keys;
      rows = larger.rows;
    }
  }

  /** The slot that holds the key, or the free one where it belongs. */
  private int slot(long key) {
    long wanted = stored(key);
    int mask = keys.length - 1;
    int slot = (int) (key >>> 32) & mask;
    while (keys[slot] != wanted && keys[slot] != 0) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  /** Giving up one bit of the key leaves zero free to mark an empty slot. */
  private static long stored(long key) {
    return key | 1;
  }
}
