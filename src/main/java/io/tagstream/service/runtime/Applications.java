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
final class Applications implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Applications.class);
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(7);
  private static final Duration ORPHANS_EVERY = Duration.ofMillis(500);
  private static final Duration MODEL_EVERY = Duration.ofMillis(200);

  private final Config config;
  private final Cluster cluster;
  private final TopologyContext wiring;
  private final BackgroundTasks chores;
  private final CompletableFuture<Throwable> failure;

  private final ServedModels models = new ServedModels();
  private final Map<String, KafkaStreams> all = new LinkedHashMap<>();
  private final CompletableFuture<Void> loaded = new CompletableFuture<>();
  private final CompletableFuture<Void> allowed = new CompletableFuture<>();
  private final List<CompletableFuture<Void>> awaited = new ArrayList<>();

  /** At least four threads, so that one slow model does not hold up the rest on a small machine. */
  private final ExecutorService workers =
      Executors.newFixedThreadPool(
          Math.max(4, Runtime.getRuntime().availableProcessors()),
          new DaemonThreadFactory("model-worker"));

  Applications(
      Config config,
      Cluster cluster,
      TopologyContext wiring,
      BackgroundTasks chores,
      CompletableFuture<Throwable> failure) {
    this.config = config;
    this.cluster = cluster;
    this.wiring = wiring;
    this.chores = chores;
    this.failure = failure;
  }

  void addLearner(Function<String, @Nullable ValidationGate> gates) throws IOException {
    awaited.add(add(Role.LEARNER, LearnerTopology.build(wiring, gates, workers), allowed));
    awaited.add(add(Role.FEEDBACK, FeedbackTopology.of(wiring), allowed));
  }

  /** Takes what tells this weights topic from an earlier one of its name. */
  void addTagger(String weightsId) throws IOException {
    KafkaStreams tagger =
        new KafkaStreams(
            TaggerTopology.build(wiring, models),
            StreamsSettings.of(Role.TAGGER, config, cluster),
            new CatchUpClientSupplier());
    // It runs only once it has caught up with the weights topic.
    CompletableFuture<Void> running = add(Role.TAGGER.title(), tagger, weightsId, allowed);
    running.thenRun(() -> loaded.complete(null));
    awaited.add(add(Role.EVENTS, EventTopology.of(wiring, models), loaded));
  }

  void addPipeline(PipelineSpec spec) throws IOException {
    String name = "pipeline." + spec.name();
    Properties properties =
        StreamsSettings.of(spec.isFeed() ? Role.FEEDBACK : Role.TAGGER, name, config, cluster);
    if (config.pipelines().start(spec.name()).equals("latest")) {
      cluster.startAtEnd(config.applicationId(name), spec.source());
    }
    Topology topology =
        PipelineTopology.of(spec, cluster.maxMessageBytes(spec.sink()), wiring, models);
    KafkaStreams application = new KafkaStreams(topology, properties);
    add(name, application, "none", spec.isFeed() ? allowed : served(spec));
    if (!spec.isFeed()) {
      chores.repeat(
          "pause-or-resume-" + name, MODEL_EVERY, () -> pauseWithoutModel(spec, application));
    }
  }

  /** A paused pipeline keeps its partitions, and its records wait on their topic. */
  private void pauseWithoutModel(PipelineSpec spec, KafkaStreams application) {
    boolean unavailable = loaded.isDone() && models.isUnavailable(spec.model());
    if (unavailable && !application.isPaused()) {
      LOG.warn(
          "Pipeline {} pauses until a whole version of model {} arrives",
          spec.name(),
          spec.model());
      application.pause();
    } else if (!unavailable && application.isPaused()) {
      LOG.info("Pipeline {} resumes", spec.name());
      application.resume();
    }
  }

  /** A pipeline that started without its model would spend the whole backlog on dead letters. */
  private CompletableFuture<Void> served(PipelineSpec spec) {
    CompletableFuture<Void> served = new CompletableFuture<>();
    Runnable look =
        () -> {
          if (loaded.isDone() && models.arrival(spec.model()) > 0) {
            served.complete(null);
          }
        };
    chores.repeat("await-model-" + spec.model(), MODEL_EVERY, look);
    loaded.thenRun(
        () -> {
          look.run();
          if (!served.isDone()) {
            LOG.info(
                "Pipeline {} waits for model {}; teach it, or import it",
                spec.name(),
                spec.model());
          }
        });
    return served;
  }

  private CompletableFuture<Void> add(Role role, Topology topology, CompletableFuture<Void> after)
      throws IOException {
    return add(
        role.title(),
        new KafkaStreams(topology, StreamsSettings.of(role, config, cluster)),
        "changelog",
        after);
  }

  /** What it returns completes when the application first runs. */
  private CompletableFuture<Void> add(
      String name, KafkaStreams application, String source, CompletableFuture<Void> after)
      throws IOException {
    all.put(name, application);
    String id = config.applicationId(name);
    LocalState state =
        new LocalState(StreamsSettings.stateDirectory(config, cluster).resolve(id + ".source"));
    state.claim(source, application::cleanUp);
    chores.repeat("touch-state-" + name, LocalState.TOUCH_EVERY, state::touch);
    OpenTransactionAborter orphans = new OpenTransactionAborter(cluster, id);
    chores.repeat("abort-transactions-" + name, ORPHANS_EVERY, orphans::abort);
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
          orphans.notice(now);
          if (now == KafkaStreams.State.RUNNING) {
            running.complete(null);
          } else if (now == KafkaStreams.State.PENDING_ERROR) {
            // Not ERROR, which comes only if closing does not hang.
            failure.complete(new IllegalStateException("the " + name + " has failed"));
          }
        });
    // Starting blocks while the tagger loads its models.
    after.thenRun(() -> chores.runOnce("start-" + name, application::start));
    return running;
  }

  /** Starts them all. What it returns completes once all but the pipelines run. */
  CompletableFuture<Void> start() {
    allowed.complete(null);
    return CompletableFuture.allOf(awaited.toArray(CompletableFuture[]::new));
  }

  /** Each one's consumer group, by its name. */
  Map<String, String> groups() {
    return all.keySet().stream().collect(Collectors.toMap(name -> name, config::applicationId));
  }

  /** False while the learner or the tagger rebalances or restores. */
  boolean areRunning() {
    return Stream.of(Role.LEARNER, Role.TAGGER)
        .map(role -> all.get(role.title()))
        .allMatch(
            application ->
                application == null || application.state() == KafkaStreams.State.RUNNING);
  }

  /** Null until they are loaded, and for good without a tagger. */
  @Nullable ServedModels models() {
    return loaded.isDone() ? models : null;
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
    all.values().stream()
        .map(
            application ->
                CompletableFuture.runAsync(
                    () -> application.close(options), task -> threads.newThread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
    workers.shutdownNow();
  }
}
