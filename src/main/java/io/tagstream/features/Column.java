package io.tagstream.features;

import static java.util.Objects.requireNonNull;

import io.tagstream.data.Hashing;
import io.tagstream.data.Input;
import io.tagstream.data.Limits;
import java.util.List;

/** One string for each item of an input. There is one object for each column. */
interface Column {
  String title();

  String value(TokenColumns columns, int item);

  /** Writes the hash of each item's value. */
  default void hash(TokenColumns columns, long[] hashes, int at) {
    for (int item = 0; item < columns.size(); item++) {
      hashes[at + item] = Hashing.of(value(columns, item));
    }
  }

  /** A column that the user gave; 0 is the tokens. */
  final class Given implements Column {
    private static final Given[] ALL = new Given[Limits.COLUMNS + 1];

    static {
      for (int index = 0; index < ALL.length; index++) {
        ALL[index] = new Given(index);
      }
    }

    private final int index;

    private Given(int index) {
      this.index = index;
    }

    static Given number(int index) {
      Limits.check(index, Limits.COLUMNS, "columns");
      return ALL[index];
    }

    @Override
    public String title() {
      return index == 0 ? "token" : "column" + index;
    }

    @Override
    public String value(TokenColumns columns, int item) {
      return values(columns.input()).get(item);
    }

    @Override
    public void hash(TokenColumns columns, long[] hashes, int at) {
      List<String> values = values(columns.input());
      for (int item = 0; item != columns.size(); item++) {
        hashes[at + item] = Hashing.of(values.get(item));
      }
    }

    private List<String> values(Input input) {
      return index == 0 ? input.tokens() : input.columns().get(index - 1);
    }
  }

  /** Columns about an item's position. */
  enum Position implements Column {
    /** Whether raw text had a space before it. */
    SPACING,
    /** How many items come before it, up to a few. */
    FROM_START,
    /** How many come after it. */
    TO_END;

    private static final List<String> DISTANCES = List.of("0", "1", "2", "3", "far");

    @Override
    public String title() {
      return WordAttribute.lower(name()).replace('_', '-');
    }

    @Override
    public String value(TokenColumns columns, int item) {
      if (this == SPACING) {
        return requireNonNull(columns.input().text()).isAttached(item) ? "attached" : "spaced";
      }
      return DISTANCES.get(
          Math.min(this == TO_END ? columns.size() - 1 - item : item, DISTANCES.size() - 1));
    }
  }
}
