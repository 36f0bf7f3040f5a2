package io.tagstream.data;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** A typed run of items; {@code end} is exclusive. */
public record Chunk(String type, int start, int end) {

  /**
   * The chunks that labels mark. As in conlleval, a label that continues nothing starts a chunk.
   */
  public static List<Chunk> of(List<SpanLabel> labels) {
    List<Chunk> chunks = new ArrayList<>();
    int start = 0;
    for (int end = 1; end <= labels.size(); end++) {
      SpanLabel last = labels.get(end - 1);
      if (end == labels.size() || !labels.get(end).continues(last)) {
        if (!last.isOutside()) {
          chunks.add(new Chunk(last.type(), start, end));
        }
        start = end;
      }
    }
    return chunks;
  }

  /** The runs of this chunk's items that are not among those given. */
  public List<Chunk> without(BitSet items) {
    List<Chunk> parts = new ArrayList<>();
    BitSet taken = items.get(start, end);
    for (int from = taken.nextClearBit(0); start + from < end; ) {
      int next = taken.nextSetBit(from);
      int to = next < 0 ? end - start : next;
      parts.add(new Chunk(type, start + from, start + to));
      from = taken.nextClearBit(to);
    }
    return parts;
  }
}
