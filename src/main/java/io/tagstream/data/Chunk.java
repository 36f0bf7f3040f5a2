package io.tagstream.data;

import java.util.ArrayList;
import java.util.List;

/** A typed run of items; {@code end} is exclusive. */
public record Chunk(String type, int start, int end) {

  /** The chunks that tags mark. As in conlleval, a tag that continues nothing starts a chunk. */
  public static List<Chunk> of(List<SpanLabel> tags) {
    List<Chunk> chunks = new ArrayList<>();
    int start = 0;
    for (int end = 1; end <= tags.size(); end++) {
      SpanLabel last = tags.get(end - 1);
      if (end == tags.size() || !tags.get(end).continues(last)) {
        if (!last.isOutside()) {
          chunks.add(new Chunk(last.type(), start, end));
        }
        start = end;
      }
    }
    return chunks;
  }
}
