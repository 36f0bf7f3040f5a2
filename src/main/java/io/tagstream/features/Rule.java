package io.tagstream.features;

import io.tagstream.data.Hashing;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;

/** Gives every item one feature: the conjunction of some cells at fixed offsets from it. */
record Rule(String name, long seed, List<Cell> cells, boolean isEdge) {
  static final Rule BIAS = new Rule("bias", List.of(), false);
  static final Rule TRANSITION = new Rule("transition", List.of(), true);

  /** A column's value some items away. */
  record Cell(Column column, int offset) {}

  Rule(String name, List<Cell> cells, boolean isEdge) {
    this(name, Hashing.of(name), cells, isEdge);
  }

  /** A rule over cells, named after them. */
  static Rule of(Cell... cells) {
    StringJoiner name = new StringJoiner("/");
    for (Cell cell : cells) {
      name.add(cell.column.title() + "[" + cell.offset + "]");
    }
    return new Rule(name.toString(), List.of(cells), false);
  }

  /** A rule over one column at these offsets. */
  static Rule of(Column column, int... offsets) {
    return of(
        Arrays.stream(offsets).mapToObj(offset -> new Cell(column, offset)).toArray(Cell[]::new));
  }

  /** Writes the keys of the first {@code count} items. */
  void hash(Sheet sheet, long[] keys, int at, int count) {
    Arrays.fill(keys, at, at + count, seed);
    for (Cell cell : cells) {
      long[] column = sheet.hashes(cell.column);
      for (int item = 0; item < count; item++) {
        int place = item + cell.offset;
        long value =
            place >= 0 && place < column.length ? column[place] : beyond(place, column.length);
        keys[at + item] = Hashing.mix(keys[at + item], value);
      }
    }
  }

  String describe(Sheet sheet, int item) {
    StringJoiner values = new StringJoiner("/", name + "=", "").setEmptyValue(name);
    for (Cell cell : cells) {
      int place = item + cell.offset;
      values.add(
          place >= 0 && place < sheet.size()
              ? cell.column.value(sheet, place)
              : (place < 0 ? "_B" : "_B+") + beyond(place, sheet.size()));
    }
    return values.toString();
  }

  /** As in CRF++, a cell off either end has a value that tells how far off it is. */
  private static int beyond(int place, int size) {
    return place < 0 ? place : place - size + 1;
  }
}
