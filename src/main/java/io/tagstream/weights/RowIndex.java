package io.tagstream.weights;

import io.tagstream.features.DenseBlock;
import io.tagstream.features.Features;
import io.tagstream.features.GroupKey;
import io.tagstream.math.Scratch;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntToLongFunction;

/** Finds the position of each key's row, through a {@link GroupIndex} for each size of group. */
final class RowIndex {
  /** By the number of members, less one. */
  private final GroupIndex[] indexes = new GroupIndex[GroupKey.MAX_MEMBERS];

  /** Every step reads these rows, and they stay where they are once all are dense. */
  private final Map<DenseBlock.Kind, int[]> blocks = new ConcurrentHashMap<>();

  RowIndex() {
    clear();
  }

  RowIndex(RowIndex other) {
    Arrays.setAll(indexes, i -> new GroupIndex(other.indexes[i]));
  }

  /** The key's row, or {@link Row#ABSENT}. */
  int find(long key) {
    int member = GroupKey.member(key);
    GroupIndex index = indexes[GroupKey.members(key) - 1];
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
      GroupIndex index = indexes[members - 1];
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

  void clear() {
    Arrays.setAll(indexes, i -> new GroupIndex(i + 1));
    blocks.clear();
  }

  /** Returns the row that the key had before. */
  int put(long key, int row) {
    int member = GroupKey.member(key);
    GroupIndex index = indexes[GroupKey.members(key) - 1];
    int entry = index.add(key - member) + member;
    int replaced = index.entries()[entry];
    index.entries()[entry] = row;
    if (replaced != Row.ABSENT && Row.isDense(replaced)) {
      blocks.clear();
    }
    return replaced;
  }

  <E extends Exception> void forEach(RowTable.Visitor<E> visitor) throws E {
    for (GroupIndex index : indexes) {
      index.forEach(visitor);
    }
  }
}
