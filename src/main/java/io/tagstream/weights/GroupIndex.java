package io.tagstream.weights;

import io.tagstream.data.Hashing;

/**
 * Finds the rows of groups with one number of members, by open addressing. An entry is the group's
 * key and then each member's row, so one look-up reads one cache line. A free entry is all zeros,
 * and so leads to {@link Row#ABSENT} without a branch.
 */
final class GroupIndex {
  private static final int KEY_INTS = 2;
  private static final int FIRST_CAPACITY = 8;

  /** One of the bits that {@link RowTable#storedKey} drops. It marks an entry that is in use. */
  private static final long IN_USE = 1L << 62;

  private final int members;
  private final int entryInts;
  private int[] entries = {};
  private int capacity;
  private long multiplier;
  private int groups;

  GroupIndex(int members) {
    this.members = members;
    this.entryInts = KEY_INTS + members;
    resize(FIRST_CAPACITY);
  }

  GroupIndex(GroupIndex other) {
    this.members = other.members;
    this.entryInts = other.entryInts;
    this.entries = other.entries.clone();
    this.capacity = other.capacity;
    this.multiplier = other.multiplier;
    this.groups = other.groups;
  }

  /** Valid until the next {@link #add}. */
  int[] entries() {
    return entries;
  }

  /** Where in the entries the group's rows start, given its first member's key. */
  int find(long key) {
    long sought = RowTable.storedKey(key) | IN_USE;
    int at = home(sought);
    for (long held = keyAt(entries, at); held != sought && held != 0; held = keyAt(entries, at)) {
      at = at + entryInts == entries.length ? 0 : at + entryInts;
    }
    return at + KEY_INTS;
  }

  /**
   * {@link #find} for many keys. The first pass has no branch to mispredict, so its cache misses
   * overlap, and it leaves few keys to search for.
   *
   * @param found takes the results, and needs room for as many again
   */
  void findAll(long[] keys, int start, int count, int[] found) {
    int[] held = entries;
    int end = count;
    for (int i = 0; i != count; i++) {
      long sought = RowTable.storedKey(keys[start + i]) | IN_USE;
      int at = home(sought);
      long first = keyAt(held, at);
      long difference = first ^ sought;
      found[i] = at + KEY_INTS;
      found[end] = i;
      // Counts the key only if another one has its first entry.
      end += (int) (((difference | -difference) & first << 1) >>> 63);
    }
    for (int i = count; i != end; i++) {
      found[found[i]] = find(keys[start + found[i]]);
    }
  }

  private int home(long key) {
    return (int) ((key * multiplier >>> Integer.SIZE) * capacity >>> Integer.SIZE) * entryInts;
  }

  /** The same as {@link #find}, with an entry for the group if it had none. */
  int add(long key) {
    if (2 * groups >= capacity) {
      resize(capacity + capacity / 2);
    }
    int rows = find(key);
    if (entries[rows - KEY_INTS] == 0) {
      long held = RowTable.storedKey(key) | IN_USE;
      entries[rows - KEY_INTS] = (int) (held >>> Integer.SIZE);
      entries[rows - 1] = (int) held;
      groups++;
    }
    return rows;
  }

  private void resize(int newCapacity) {
    int[] old = entries;
    capacity = newCapacity;
    // Keys that come in the order of one index would cluster in a smaller one that had the same.
    multiplier = Hashing.row(members, capacity) | 1;
    entries = new int[Math.multiplyExact(capacity, entryInts)];
    for (int at = 0; at < old.length; at += entryInts) {
      if (old[at] != 0) {
        System.arraycopy(old, at, entries, find(keyAt(old, at)) - KEY_INTS, entryInts);
      }
    }
  }

  <E extends Exception> void forEach(RowTable.Visitor<E> visitor) throws E {
    for (int at = 0; at < entries.length; at += entryInts) {
      for (int member = 0; member < members; member++) {
        if (entries[at + KEY_INTS + member] != Row.ABSENT) {
          visitor.visit(
              RowTable.storedKey(keyAt(entries, at)) + member, entries[at + KEY_INTS + member]);
        }
      }
    }
  }

  private static long keyAt(int[] entries, int at) {
    return (long) entries[at] << Integer.SIZE | Integer.toUnsignedLong(entries[at + 1]);
  }
}
