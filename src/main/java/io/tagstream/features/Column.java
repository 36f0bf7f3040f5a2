package io.tagstream.features;

import io.tagstream.data.Hashing;
import io.tagstream.data.Input;
import io.tagstream.data.Text;

/** One string for each item of an input. */
interface Column {
  String title();

  String value(Sheet sheet, int item);

  default long[] hashes(Sheet sheet) {
    long[] hashes = new long[sheet.size()];
    for (int item = 0; item < hashes.length; item++) {
      hashes[item] = Hashing.of(value(sheet, item));
    }
    return hashes;
  }

  /** A column that the user gave; 0 is the tokens. */
  record Given(int index) implements Column {
    @Override
    public String title() {
      return index == 0 ? "token" : "column" + index;
    }

    @Override
    public String value(Sheet sheet, int item) {
      Input input = sheet.input();
      return (index == 0 ? input.tokens() : input.columns().get(index - 1)).get(item);
    }
  }

  /** Whether raw text had a space before the token. */
  record Spacing() implements Column {
    @Override
    public String title() {
      return "spacing";
    }

    @Override
    public String value(Sheet sheet, int item) {
      Text text = sheet.input().text();
      return text != null && text.isAttached(item) ? "attached" : "spaced";
    }
  }

  /** How many items lie between this one and an end of the sequence, up to a few. */
  record Distance(boolean fromEnd) implements Column {
    private static final int FAR = 4;

    @Override
    public String title() {
      return fromEnd ? "to-end" : "from-start";
    }

    @Override
    public String value(Sheet sheet, int item) {
      int distance = fromEnd ? sheet.size() - 1 - item : item;
      return distance < FAR ? Integer.toString(distance) : "far";
    }
  }
}
