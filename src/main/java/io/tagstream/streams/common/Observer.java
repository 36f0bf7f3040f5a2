package io.tagstream.streams.common;

import io.tagstream.avro.PredictionRecord;
import org.jspecify.annotations.Nullable;

/**
 * Is told what the processors of one process do, for metrics. They call it on their own threads.
 */
public interface Observer {
  Observer NONE = new Observer() {};

  /**
   * The state of a model's learner.
   *
   * @param backlog records that wait in its journal
   * @param score the running F1
   * @param bytes what its weights take, at most
   */
  record Progress(long backlog, double score, long bytes, boolean restoring) {}

  /** An input from a topic has been answered, with this latency. */
  default void answered(String topic, PredictionRecord reply, long millis) {}

  /** A record of a topic has gone to the dead letters; the model is empty where none is known. */
  default void refused(String topic, String model) {}

  /** A null value on a topic has been skipped. */
  default void skipped(String topic) {}

  /** A pipeline has sent a record to its doubtful topic. */
  default void doubtful(String pipeline) {}

  /** A model has learned so many more examples. */
  default void scored(String model, int examples) {}

  /** The progress is null once this process no longer learns the model. */
  default void progress(String model, @Nullable Progress progress) {}
}
