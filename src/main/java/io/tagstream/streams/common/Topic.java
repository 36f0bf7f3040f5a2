package io.tagstream.streams.common;

import io.tagstream.avro.MetricRecord;
import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.ReviewRecord;
import io.tagstream.avro.TaggedEventRecord;
import java.util.Locale;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The topics that tagstream reads and writes. */
public enum Topic {
  EXAMPLES,
  REQUESTS,
  PREDICTIONS,
  DEAD_LETTERS,
  METRICS,
  FEEDBACK,
  REVIEW,
  EVENTS,
  TAGGED_EVENTS,
  WEIGHTS,
  COMMANDS,
  REPLIES;

  /** What follows the prefix in the default name, and {@code topics.} in the setting. */
  public String title() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** The records of a topic that tagstream alone writes, for users to read; otherwise null. */
  public @Nullable Schema outputSchema() {
    return switch (this) {
      case PREDICTIONS -> PredictionRecord.getClassSchema();
      case METRICS -> MetricRecord.getClassSchema();
      case REVIEW -> ReviewRecord.getClassSchema();
      case TAGGED_EVENTS -> TaggedEventRecord.getClassSchema();
      default -> null;
    };
  }
}
