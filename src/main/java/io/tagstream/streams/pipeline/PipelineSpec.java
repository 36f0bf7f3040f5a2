package io.tagstream.streams.pipeline;

import io.tagstream.io.FieldMap;
import java.util.Set;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What to do with a user's own topic.
 *
 * @param schema the schema of source values in Avro single-object encoding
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

  /** What the pipeline writes for each record: the setting {@code writes}. */
  public enum Writes {
    PREDICTION,
    ENRICHED,
    MASKED,
    EXAMPLES
  }

  /** Whether the pipeline feeds examples to the learner, and so tags nothing. */
  public boolean isFeed() {
    return writes == Writes.EXAMPLES;
  }

  /** Whether the sink is a modified copy of the source, and so gets its tombstones too. */
  public boolean copies() {
    return switch (writes) {
      case ENRICHED, MASKED -> true;
      case PREDICTION, EXAMPLES -> false;
    };
  }
}
