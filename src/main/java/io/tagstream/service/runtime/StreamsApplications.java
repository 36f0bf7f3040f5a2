package io.tagstream.service.runtime;

import io.tagstream.model.training.ValidationGate;
import io.tagstream.service.cluster.Cluster;
import io.tagstream.service.config.Config;
import io.tagstream.service.config.Role;
import io.tagstream.streams.common.TopologyContext;
import io.tagstream.streams.events.EventTopology;
import io.tagstream.streams.feedback.FeedbackTopology;
import io.tagstream.streams.learner.LearnerTopology;
import io.tagstream.streams.pipeline.PipelineSpec;
import io.tagstream.streams.pipeline.PipelineTopology;
import io.tagstream.streams.tagger.CatchUpClientSupplier;
import io.tagstream.streams.tagger.ModelUnavailableException;
import io.tagstream.streams.tagger.ServedModels;
import io.tagstream.streams.tagger.TaggerTopology;
import io.tagstream.streams.tagger.TrafficSampler;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The Kafka Streams applications of one process. */
final class StreamsApplications implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(StreamsApplications.class);
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(7);
  private static final Duration TRANSACTION_CHECK_INTERVAL = Duration.ofMillis(500);
  private static final Duration MODEL_CHECK_INTERVAL = Duration.ofMillis(200);

  private final Config config;
  private final Cluster cluster;
  private final TopologyContext context;
  private final BackgroundTasks tasks;
  private final CompletableFuture<Throwable> failure;

  private final ServedModels models = new ServedModels();
  private final Map<String, KafkaStreams> applications = new LinkedHashMap<>();
  private final CompletableFuture<Void> modelsLoaded = new CompletableFuture<>();
  private final CompletableFuture<Void> startRequested = new CompletableFuture<>();
  private final List<CompletableFuture<Void>> requiredRunning = new ArrayList<>();

  /** At least four threads, so that one slow model does not hold up the rest on a small machine. */
  private final ExecutorService workers =
      Executors.newFixedThreadPool(
          Math.max(4, Runtime.getRuntime().availableProcessors()),
          new DaemonThreadFactory("model-worker"));

  StreamsApplications(
      Config config,
      Cluster cluster,
      TopologyContext context,
      BackgroundTasks tasks,
      CompletableFuture<Throwable> failure) {
    this.config = config;
    this.cluster = cluster;
    this.context = context;
    this.tasks = tasks;
    this.failure = failure;
  }

  void addLearner(Function<String, @Nullable ValidationGate> gates) throws IOException {
    requiredRunning.add(
        add(Role.LEARNER, LearnerTopology.build(context, gates, workers), startRequested));
    requiredRunning.add(add(Role.FEEDBACK, FeedbackTopology.of(context), startRequested));
  }

  /** The topic id differs if the weights topic is recreated, and local state is then discarded. */
  void addTagger(String weightsTopicId) throws IOException {
    KafkaStreams tagger =
        new KafkaStreams(
            TaggerTopology.build(context, models),
            StreamsSettings.of(Role.TAGGER, config, cluster),
            new CatchUpClientSupplier());
    // The tagger reaches RUNNING only after it has caught up with the weights topic.
    CompletableFuture<Void> running =
        add(Role.TAGGER.title(), tagger, weightsTopicId, startRequested);
    running.thenRun(() -> modelsLoaded.complete(null));
    requiredRunning.add(add(Role.EVENTS, EventTopology.of(context, models), modelsLoaded));
  }

  TrafficSampler sampleTraffic() {
    return models.sampleTraffic();
  }

  void addPipeline(PipelineSpec spec) throws IOException {
    String name = "pipeline." + spec.name();
    Properties properties =
        StreamsSettings.of(spec.isFeed() ? Role.FEEDBACK : Role.TAGGER, name, config, cluster);
    if (config.pipelines().startPosition(spec.name()).equals("latest")) {
      cluster.startAtEnd(config.applicationId(name), spec.source());
    }
    Topology topology =
        PipelineTopology.of(spec, cluster.maxMessageBytes(spec.sink()), context, models);
    KafkaStreams application = new KafkaStreams(topology, properties);
    add(name, application, "none", spec.isFeed() ? startRequested : whenModelIsServed(spec));
    if (!spec.isFeed()) {
      tasks.repeat(
          "pause-or-resume-" + name, MODEL_CHECK_INTERVAL, () -> pauseOrResume(spec, application));
    }
  }

  /** A paused pipeline keeps its partitions, and its records wait on their topic. */
  private void pauseOrResume(PipelineSpec spec, KafkaStreams application) {
    boolean unavailable =
        modelsLoaded.isDone()
            && (models.isUnavailable(spec.model()) || models.isUntaught(spec.model()));
    if (unavailable && !application.isPaused()) {
      LOG.warn(
          "Pipeline {} pauses until a whole version of model {} arrives that has a label or a rule",
          spec.name(),
          spec.model());
      application.pause();
    } else if (!unavailable && application.isPaused()) {
      LOG.info("Pipeline {} resumes", spec.name());
      application.resume();
    }
  }

  /** Without its model, a pipeline would send every waiting record to the dead letters. */
  private CompletableFuture<Void> whenModelIsServed(PipelineSpec spec) {
    CompletableFuture<Void> served = new CompletableFuture<>();
    Runnable check =
        () -> {
          if (modelsLoaded.isDone() && models.canAnswer(spec.model())) {
            served.complete(null);
          }
        };
    tasks.repeatUntil(served, "await-model-" + spec.model(), MODEL_CHECK_INTERVAL, check);
    modelsLoaded.thenRun(
        () -> {
          check.run();
          if (!served.isDone()) {
            LOG.info(
                "Pipeline {} waits for model {}; teach it, or import it",
                spec.name(),
                spec.model());
          }
        });
    return served;
  }

  private CompletableFuture<Void> add(
      Role role, Topology topology, CompletableFuture<Void> startAfter) throws IOException {
    return add(
        role.title(),
        new KafkaStreams(topology, StreamsSettings.of(role, config, cluster)),
        "changelog",
        startAfter);
  }

  /** The result completes when the application first reaches RUNNING. */
  private CompletableFuture<Void> add(
      String name, KafkaStreams application, String stateSource, CompletableFuture<Void> startAfter)
      throws IOException {
    applications.put(name, application);
    String id = config.applicationId(name);
    LocalStateMarker marker =
        new LocalStateMarker(
            StreamsSettings.stateDirectory(config, cluster).resolve(id + ".source"));
    marker.cleanUpIfStale(stateSource, application::cleanUp);
    tasks.repeat("touch-state-" + name, LocalStateMarker.TOUCH_INTERVAL, marker::touch);
    OpenTransactionAborter aborter = new OpenTransactionAborter(cluster, id);
    tasks.repeat("abort-transactions-" + name, TRANSACTION_CHECK_INTERVAL, aborter::abortAbandoned);
    CompletableFuture<Void> running = new CompletableFuture<>();
    application.setUncaughtExceptionHandler(
        cause -> {
          if (cause.getCause() instanceof ModelUnavailableException) {
            return StreamThreadExceptionResponse.REPLACE_THREAD;
          }
          failure.complete(cause);
          return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
    application.setStateListener(
        (now, before) -> {
          aborter.onStateChange(now);
          if (now == KafkaStreams.State.RUNNING) {
            running.complete(null);
          } else if (now == KafkaStreams.State.PENDING_ERROR) {
            // ERROR would come too late, or never if closing hangs.
            failure.complete(new IllegalStateException("the " + name + " has failed"));
          }
        });
    // Starting blocks while the tagger loads its models.
    startAfter.thenRun(() -> tasks.runOnce("start-" + name, application::start));
    return running;
  }

  /** Starts every application. The result completes once all are running, apart from pipelines. */
  CompletableFuture<Void> start() {
    startRequested.complete(null);
    return CompletableFuture.allOf(requiredRunning.toArray(CompletableFuture[]::new));
  }

  /** Each application's consumer group, by the application's name. */
  Map<String, String> consumerGroups() {
    return applications.keySet().stream()
        .collect(Collectors.toMap(name -> name, config::applicationId));
  }

  /** False while the learner or the tagger rebalances or restores. */
  boolean areRunning() {
    return Stream.of(Role.LEARNER, Role.TAGGER)
        .map(role -> applications.get(role.title()))
        .allMatch(
            application ->
                application == null || application.state() == KafkaStreams.State.RUNNING);
  }

  /** Null while the models load, and always null if this process runs no tagger. */
  @Nullable ServedModels models() {
    return modelsLoaded.isDone() ? models : null;
  }

  /**
   * Commits what has been done, and leaves the groups so that other instances take over at once.
   */
  @Override
  public void close() {
    models.stopWaiting();
    CloseOptions options =
        CloseOptions.timeout(CLOSE_TIMEOUT)
            .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP);
    ThreadFactory threads = new DaemonThreadFactory("close");
    applications.values().stream()
        .map(
            application ->
                CompletableFuture.runAsync(
                    () -> application.close(options), task -> threads.newThread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
    workers.shutdownNow();
  }
}
