package io.tagstream.streams.pipeline;

import io.tagstream.io.FieldMap;
import java.util.Set;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What to do with a user's own topic.
 *
 * @param schema that of values in Avro single-object encoding
 * @param into the field that an enriched record gains
 * @param keep the span types that are not masked
 * @param reviews whether the least certain predictions go to the review topic
 */
public record PipelineSpec(
    String name,
    String source,
    String sink,
    String model,
    Writes writes,
    FieldMap fields,
    @Nullable Schema schema,
    String into,
    Set<String> keep,
    boolean reviews) {

  /** What it makes of each record. */
  public enum Writes {
    PREDICTION,
    ENRICHED,
    MASKED,
    EXAMPLES
  }

  public boolean isFeed() {
    return writes == Writes.EXAMPLES;
  }

  /** Whether the sink holds the source's records, changed. */
  public boolean copies() {
    return writes == Writes.ENRICHED || writes == Writes.MASKED;
  }
}
