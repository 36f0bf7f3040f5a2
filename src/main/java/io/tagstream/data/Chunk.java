package io.tagstream.data;

import java.util.ArrayList;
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
}
