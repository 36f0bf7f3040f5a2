package io.tagstream.streams.pipeline;

import io.tagstream.io.FieldMap;
import io.tagstream.io.TextPaths;
import java.util.Locale;
import java.util.Set;
import java.util.SortedMap;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What to do with a user's own topic.
 *
 * @param schema the schema of source values in Avro single-object encoding
 * @param into the field that the record gains, if the output is the record with one more
 * @param types by label, for flat records
 * @param spansOnly whether the predictions that it writes are to have no tokens, labels or
 *     confidences
 * @param reviews whether the least certain predictions go to the review topic
 * @param omitsDeadRecords whether a dead letter holds only the record's place and the cause
 * @param showsTeacher whether a teacher may be sent its texts, which a mask must allow explicitly
 * @param definition the settings that all instances must agree on, as text
 */
public record PipelineSpec(
    String name,
    String source,
    String sink,
    String model,
    Writes writes,
    FieldMap fields,
    TextPaths texts,
    @Nullable Schema schema,
    @Nullable String into,
    @Nullable Double threshold,
    Mask mask,
    SortedMap<String, FieldType> types,
    @Nullable Doubtful doubtful,
    @Nullable Requirement require,
    boolean spansOnly,
    boolean reviews,
    boolean omitsDeadRecords,
    boolean showsTeacher,
    long revision,
    SortedMap<String, String> definition) {

  /** What the pipeline writes for each record: the setting {@code writes}. */
  public enum Writes {
    PREDICTION,
    ENRICHED,
    MASKED,
    FIELDS,
    EXAMPLES;

    public String title() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** What stands in for a span: the setting {@code mask}. */
  public enum MaskStyle {
    LABEL,
    STARS,
    HASH
  }

  /**
   * How a pipeline masks.
   *
   * @param hashKeyVariable the environment variable that holds the key of the hash
   * @param keep the span types that are not masked
   * @param recordKey whether records' keys are masked too
   * @param headers the names of the headers to mask, or {@code *}
   */
  public record Mask(
      MaskStyle style,
      String hashKeyVariable,
      Set<String> keep,
      boolean recordKey,
      Set<String> headers) {
    boolean coversHeader(String name) {
      return headers.contains(name) || headers.contains("*");
    }
  }

  /**
   * Where records go in place of the sink, if their confidence is below a bound or a value is bad.
   */
  public record Doubtful(double below, String topic, @Nullable Ask ask) {}

  /**
   * The teacher that answers for unsure records.
   *
   * @param topic the teacher's own
   * @param waits whether a record waits while the teacher is away or its budget is spent
   */
  public record Ask(String teacher, String topic, boolean waits) {}

  /** What the model must reach before the pipeline runs. A recall of 0 asks for none. */
  public record Requirement(long examples, double recall) {}

  /** What follows the prefix in the id of a pipeline's application and consumer group. */
  public static String applicationName(String pipeline) {
    return "pipeline." + pipeline;
  }

  /** Whether the pipeline feeds examples to the learner, and so tags nothing. */
  public boolean isFeed() {
    return writes == Writes.EXAMPLES;
  }

  public boolean masks() {
    return writes == Writes.MASKED;
  }

  /** Whether the sink is a modified copy of the source, and so gets its tombstones too. */
  public boolean copies() {
    return masks() || into != null;
  }

  /** Whether the output is made of spans alone, so that no other kind of model will do. */
  boolean needsSpans() {
    return spansOnly || masks() || writes == Writes.FIELDS;
  }

  /** Whether neither its output nor the choice of where that goes depends on a confidence. */
  boolean ignoresConfidence() {
    return needsSpans()
        && !reviews
        && (doubtful == null || (doubtful.below == 0 && doubtful.ask == null));
  }

  public @Nullable Ask ask() {
    return doubtful == null ? null : doubtful.ask;
  }

  public boolean needsRecall() {
    return require != null && require.recall > 0;
  }
}
