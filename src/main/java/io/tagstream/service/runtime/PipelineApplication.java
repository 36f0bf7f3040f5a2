package io.tagstream.service.runtime;

import io.tagstream.avro.internal.PipelineReport;
import io.tagstream.service.client.PipelineSummary;
import io.tagstream.streams.pipeline.Pipeline;
import io.tagstream.streams.pipeline.PipelineSpec;
import io.tagstream.streams.pipeline.WaitReason;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.streams.KafkaStreams;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One pipeline's Kafka Streams application. It starts once its model is fit for it, and is paused
 * for as long as the model is not. A paused pipeline keeps its partitions, and its records wait on
 * their topic.
 */
public final class PipelineApplication {
  static final Duration CHECK_INTERVAL = Duration.ofMillis(200);

  private static final Logger LOG = LoggerFactory.getLogger(PipelineApplication.class);

  private final Pipeline pipeline;
  private final KafkaStreams streams;
  private final CompletableFuture<Void> mayStart = new CompletableFuture<>();
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private volatile @Nullable WaitReason reason;

  PipelineApplication(Pipeline pipeline, KafkaStreams streams) {
    this.pipeline = pipeline;
    this.streams = streams;
  }

  public Pipeline pipeline() {
    return pipeline;
  }

  /** Null unless it waits or has stopped. */
  public @Nullable WaitReason reason() {
    return reason;
  }

  CompletableFuture<Void> mayStart() {
    return mayStart;
  }

  CompletableFuture<Void> stopped() {
    return stopped;
  }

  /** Starts, pauses or resumes the application, as the served model allows. */
  void followModel() {
    follow(pipeline.spec().isFeed() ? null : pipeline.checkModel());
  }

  private synchronized void follow(@Nullable WaitReason now) {
    if (stopped.isDone()) {
      return;
    }
    WaitReason before = reason;
    reason = now;
    if (now == null) {
      if (before != null) {
        LOG.info("Pipeline {} waits no longer", pipeline.spec().name());
        streams.resume();
      }
      mayStart.complete(null);
    } else if (before == null || before.cause() != now.cause()) {
      LOG.warn("Pipeline {} waits: {}", pipeline.spec().name(), now.text());
      streams.pause();
    }
  }

  /** For good, so that it cannot come back while the instance that it yields to restarts. */
  synchronized void stop(String why) {
    LOG.warn("Pipeline {} stops in this instance: {}", pipeline.spec().name(), why);
    reason = new WaitReason(WaitReason.Cause.CONFLICT, why);
    streams.pause();
    stopped.complete(null);
  }

  PipelineReport report() {
    WaitReason now = reason;
    String state;
    if (now != null) {
      state = stopped.isDone() ? PipelineSummary.STOPPED : PipelineSummary.WAITING;
    } else {
      state =
          streams.state() == KafkaStreams.State.RUNNING
              ? PipelineSummary.RUNNING
              : PipelineSummary.STARTING;
    }
    PipelineSpec spec = pipeline.spec();
    return new PipelineReport(
        spec.name(),
        spec.revision(),
        pipeline.definition(),
        state,
        now == null ? null : now.text(),
        pipeline.pathMatches().unmatched());
  }
}
