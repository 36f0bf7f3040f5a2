package io.tagstream.features;

import static java.util.Objects.requireNonNull;

import io.tagstream.data.Input;
import io.tagstream.data.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An input seen as columns of hashes, each computed at most once. */
final class Sheet {
  private final Input input;
  private final List<Column> columns = new ArrayList<>();
  private final List<long[]> hashes = new ArrayList<>();
  private long @Nullable [][] words;

  private int @Nullable [] spacedWordStarts;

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

  /** The tokens of raw text that follow a space, and then the count of tokens. */
  int[] spacedWordStarts() {
    if (spacedWordStarts == null) {
      Text text = requireNonNull(input.text());
      spacedWordStarts =
          IntStream.rangeClosed(0, size())
              .filter(token -> token == size() || !text.isAttached(token))
              .toArray();
    }
    return spacedWordStarts;
  }
}
