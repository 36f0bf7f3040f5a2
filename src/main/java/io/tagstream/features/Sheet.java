package io.tagstream.features;

import io.tagstream.data.Input;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An input seen as columns of hashes, each computed at most once. */
final class Sheet {
  private final Input input;
  private final List<Column> columns = new ArrayList<>();
  private final List<long[]> hashes = new ArrayList<>();
  private long @Nullable [][] words;

  Sheet(Input input) {
    this.input = input;
  }

  Input input() {
    return input;
  }

  int size() {
    return input.size();
  }

  long[] hashes(Column column) {
    int known = columns.indexOf(column);
    if (known >= 0) {
      return hashes.get(known);
    }
    long[] computed = column.hashes(this);
    columns.add(column);
    hashes.add(computed);
    return computed;
  }

  /** For each token, the hash of each {@link WordView}. */
  long[][] words() {
    if (words == null) {
      words = new long[size()][];
      for (int item = 0; item < words.length; item++) {
        words[item] = WordView.hashAll(input.tokens().get(item));
      }
    }
    return words;
  }
}
