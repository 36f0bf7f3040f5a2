package io.tagstream.vectors;

import io.tagstream.data.Limits;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/**
 * How often each word of unlabelled text has had each other word near it, by their {@link WordIds}.
 */
public final class ContextCounts {
  /** Where a neighbour stands. */
  static final int[] OFFSETS = {-2, -1, 1, 2};

  private static final int ENTRY_BYTES = Long.BYTES + Integer.BYTES;
  private static final int OFFSET_BITS = 2;

  /** Ascending. Each is a word, a neighbour and the neighbour's place, from the high bits down. */
  private long[] pairs = {};

  private int[] counts = {};

  /** The pairs seen since the last {@link #merge}, one for each occurrence. */
  private long[] recent = {};

  private int recentSize;

  /** Counts a sequence. */
  public void add(int[] words) {
    int size = recentSize + words.length * OFFSETS.length;
    if (size > recent.length) {
      recent = Arrays.copyOf(recent, size + size / 2);
    }
    for (int i = 0; i < words.length; i++) {
      for (int place = 0; place < OFFSETS.length; place++) {
        int at = i + OFFSETS[place];
        long neighbour = at < 0 || at >= words.length ? WordIds.END : words[at];
        recent[recentSize++] =
            (long) words[i] << Long.SIZE - WordIds.BITS | neighbour << OFFSET_BITS | place;
      }
    }
  }

  /** The words that have been added since the last {@link #merge}. */
  public int recentWords() {
    return recentSize / OFFSETS.length;
  }

  public long recentBytes() {
    return (long) recentSize * ENTRY_BYTES;
  }

  /** A function of what was counted, and not of the heap. */
  public long bytes() {
    return (long) (pairs.length + recentSize) * ENTRY_BYTES;
  }

  /**
   * Brings the recent pairs into the counts. Until those fit in so many bytes they are halved,
   * which drops the rarest pairs and lets new text outweigh old.
   */
  public void merge(long maxBytes) {
    Arrays.sort(recent, 0, recentSize);
    long[] mergedPairs = new long[pairs.length + recentSize];
    int[] mergedCounts = new int[mergedPairs.length];
    int size = 0;
    for (int old = 0, next = 0; old < pairs.length || next < recentSize; ) {
      boolean takeOld = next == recentSize || (old < pairs.length && pairs[old] <= recent[next]);
      long pair = takeOld ? pairs[old] : recent[next++];
      if (size == 0 || mergedPairs[size - 1] != pair) {
        mergedPairs[size++] = pair;
      }
      mergedCounts[size - 1] += takeOld ? counts[old++] : 1;
    }
    while ((long) size * ENTRY_BYTES > maxBytes
        || Arrays.stream(mergedCounts, 0, size).anyMatch(count -> count > Integer.MAX_VALUE / 2)) {
      size = halve(mergedPairs, mergedCounts, size);
    }
    pairs = Arrays.copyOf(mergedPairs, size);
    counts = Arrays.copyOf(mergedCounts, size);
    recent = new long[0];
    recentSize = 0;
  }

  private static int halve(long[] pairs, int[] counts, int size) {
    int kept = 0;
    for (int i = 0; i < size; i++) {
      if (counts[i] > 1) {
        pairs[kept] = pairs[i];
        counts[kept++] = counts[i] / 2;
      }
    }
    return kept;
  }

  /** The number of merged pairs. Those of one word are adjacent. */
  int size() {
    return pairs.length;
  }

  /** The pair's word, as its key in a table. */
  long wordKey(int pair) {
    return WordIds.key(pairs[pair]);
  }

  int word(int pair) {
    return (int) (pairs[pair] >>> Long.SIZE - WordIds.BITS);
  }

  int neighbour(int pair) {
    return (int) (pairs[pair] >>> OFFSET_BITS) & (1 << WordIds.BITS) - 1;
  }

  /** An index into {@link #OFFSETS}. */
  int place(int pair) {
    return (int) pairs[pair] & (1 << OFFSET_BITS) - 1;
  }

  int count(int pair) {
    return counts[pair];
  }

  public void write(Encoder out) throws IOException {
    out.writeInt(pairs.length);
    for (int i = 0; i < pairs.length; i++) {
      out.writeLong(pairs[i] - (i == 0 ? 0 : pairs[i - 1]));
      out.writeInt(counts[i]);
    }
    // Sorted, so that the order of the words is not stored.
    Arrays.sort(recent, 0, recentSize);
    out.writeInt(recentSize);
    for (int i = 0; i < recentSize; i++) {
      out.writeLong(recent[i] - (i == 0 ? 0 : recent[i - 1]));
    }
  }

  public static ContextCounts read(Decoder in, long maxBytes) throws IOException {
    int maxSize =
        (int)
            Math.min(
                Integer.MAX_VALUE, maxBytes / ENTRY_BYTES + (long) OFFSETS.length * Limits.ITEMS);
    ContextCounts read = new ContextCounts();
    read.pairs = new long[Objects.checkIndex(in.readInt(), maxSize)];
    read.counts = new int[read.pairs.length];
    for (int i = 0; i < read.pairs.length; i++) {
      read.pairs[i] = in.readLong() + (i == 0 ? 0 : read.pairs[i - 1]);
      read.counts[i] = in.readInt();
    }
    read.recentSize = Objects.checkIndex(in.readInt(), maxSize);
    read.recent = new long[read.recentSize];
    for (int i = 0; i < read.recentSize; i++) {
      read.recent[i] = in.readLong() + (i == 0 ? 0 : read.recent[i - 1]);
    }
    return read;
  }
}
