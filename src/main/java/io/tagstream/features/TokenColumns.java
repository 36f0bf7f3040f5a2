package io.tagstream.features;

import static java.util.Objects.requireNonNull;

import io.tagstream.data.Hashing;
import io.tagstream.data.Input;
import io.tagstream.data.Text;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An input seen as columns of hashes, each computed at most once. */
final class TokenColumns {
  /** How far beyond each end a column is kept ready. */
  static final int MARGIN = 4;

  private static final long BEYOND = Hashing.of("beyond");

  private final Input input;
  private final int size;
  private Column[] columns = new Column[8];
  private long[][] hashes = new long[8][];
  private int known;
  private long @Nullable [][] words;
  private int @Nullable [] spacedWordStarts;

  TokenColumns(Input input) {
    this.input = input;
    this.size = input.size();
  }

  Input input() {
    return input;
  }

  int size() {
    return size;
  }

  /** As in CRF++, a cell off either end has a value that tells how far off it is. */
  String value(Column column, int place) {
    if (place < 0) {
      return "_B" + place;
    }
    return place < size ? column.value(this, place) : "_B+" + (place - size + 1);
  }

  long hash(Column column, int item) {
    return hashes(column, MARGIN)[MARGIN + item];
  }

  /** A column's hashes, between those of {@code reach} cells off each end; at least the margin. */
  long[] hashes(Column column, int reach) {
    int index = 0;
    while (index < known && columns[index] != column) {
      index++;
    }
    long[] found = index < known ? hashes[index] : compute(column);
    if (reach == MARGIN) {
      return found;
    }
    long[] wider = withMargins(reach);
    System.arraycopy(found, MARGIN, wider, reach, size);
    return wider;
  }

  private long[] compute(Column column) {
    long[] computed = withMargins(MARGIN);
    column.hash(this, computed, MARGIN);
    if (known == columns.length) {
      columns = Arrays.copyOf(columns, 2 * known);
      hashes = Arrays.copyOf(hashes, 2 * known);
    }
    columns[known] = column;
    hashes[known++] = computed;
    return computed;
  }

  private long[] withMargins(int reach) {
    long[] column = new long[size + 2 * reach];
    for (int distance = 1; distance <= reach; distance++) {
      column[reach - distance] = Hashing.mix(BEYOND, -distance);
      column[reach + size - 1 + distance] = Hashing.mix(BEYOND, distance);
    }
    return column;
  }

  /** For each token, the hash of each {@link WordAttribute}. */
  long[][] words() {
    if (words == null) {
      words = new long[size][];
      for (int item = 0; item < size; item++) {
        words[item] = WordAttribute.hashAll(input.tokens().get(item));
      }
    }
    return words;
  }

  /** The tokens of raw text that follow a space, and then the count of tokens. */
  int[] spacedWordStarts() {
    if (spacedWordStarts == null) {
      Text text = requireNonNull(input.text());
      spacedWordStarts =
          IntStream.rangeClosed(0, size)
              .filter(token -> token == size || !text.isAttached(token))
              .toArray();
    }
    return spacedWordStarts;
  }
}
