package io.tagstream.service;

import static java.util.Objects.requireNonNull;

import io.tagstream.data.Refusal;
import io.tagstream.kernels.Kernels;
import io.tagstream.model.Gate;
import io.tagstream.model.ModelSettings;
import io.tagstream.streams.EventTopology;
import io.tagstream.streams.FeedbackTopology;
import io.tagstream.streams.ServedModels;
import io.tagstream.streams.Topologies;
import io.tagstream.streams.Wiring;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The learner, the tagger or both, with an embedded broker unless a cluster is configured. */
public final class Service implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Service.class);
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(8);

  private final Config config;
  private final Deque<Closeable> resources = new ArrayDeque<>();
  private final List<KafkaStreams> applications = new ArrayList<>();
  private final CompletableFuture<Throwable> failure = new CompletableFuture<>();
  private String servers = "";
  private boolean closed;

  public Service(Config config) {
    this.config = config;
  }

  /** Returns once it learns and serves. It must be closed whether or not this succeeds. */
  public void start() throws IOException {
    CompletableFuture.anyOf(launch(), failure).join();
    if (failure.isDone()) {
      throw failed();
    }
  }

  private synchronized CompletableFuture<Void> launch() throws IOException {
    Function<String, ModelSettings> settings = config.modelSettings();
    Function<String, @Nullable Gate> gates =
        config.runs(Role.LEARNER) ? config.gates() : model -> null;
    List<Role> roles =
        Arrays.stream(Role.values()).filter(role -> !closed && config.runs(role)).toList();
    for (Role role : roles) {
      resources.push(
          new DirectoryLock(Path.of(config.text("data-dir")), config.applicationId(role)));
    }
    servers = config.text("bootstrap-servers");
    if (servers.isEmpty() && !closed) {
      EmbeddedBroker broker = new EmbeddedBroker(config);
      resources.push(broker);
      servers = broker.address();
      LOG.info(
          "Started an embedded Kafka broker on {}, with its data in {}",
          servers,
          config.text("data-dir"));
    }
    Map<Role, CompletableFuture<Void>> running = new EnumMap<>(Role.class);
    try (Cluster cluster = new Cluster(servers)) {
      Wiring wiring = TopicSetup.prepare(cluster, config, settings);
      RocksLibrary.load();
      LOG.info("Arithmetic: {}", Kernels.describe());
      ServedModels models = new ServedModels();
      for (Role role : roles) {
        Topology topology =
            switch (role) {
              case LEARNER -> Topologies.learner(wiring, gates, workers());
              case TAGGER -> Topologies.tagger(wiring, models);
              case FEEDBACK -> FeedbackTopology.of(wiring);
              case EVENTS -> EventTopology.of(wiring, models);
            };
        // Events are tagged with the tagger's models, so they wait until it has loaded them.
        CompletableFuture<Void> after =
            role == Role.EVENTS
                ? requireNonNull(running.get(Role.TAGGER))
                : CompletableFuture.completedFuture(null);
        running.put(
            role,
            launch(
                new KafkaStreams(topology, StreamsSettings.of(role, config, cluster)),
                role,
                after));
      }
    }
    return CompletableFuture.allOf(running.values().toArray(CompletableFuture[]::new));
  }

  /**
   * More threads than a small machine has cores, so that a slow model leaves some to the others.
   */
  private Executor workers() {
    ExecutorService workers =
        Executors.newFixedThreadPool(
            Math.max(4, Runtime.getRuntime().availableProcessors()),
            work -> {
              Thread thread = new Thread(work, "learning");
              thread.setDaemon(true);
              return thread;
            });
    resources.push(workers::shutdown);
    return workers;
  }

  private CompletableFuture<Void> launch(
      KafkaStreams application, Role role, CompletableFuture<Void> after) {
    CompletableFuture<Void> running = new CompletableFuture<>();
    applications.add(application);
    application.setUncaughtExceptionHandler(
        cause -> {
          failure.complete(cause);
          return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
    application.setStateListener(
        (now, before) -> {
          if (now == KafkaStreams.State.RUNNING) {
            running.complete(null);
          } else if (now == KafkaStreams.State.ERROR) {
            failure.complete(new IllegalStateException("the " + role.title() + " has failed"));
          }
        });
    // Starting blocks while the tagger loads its models.
    after
        .thenRunAsync(
            application::start, start -> new Thread(start, "start-" + role.title()).start())
        .exceptionally(
            cause -> {
              failure.complete(cause);
              return null;
            });
    return running;
  }

  /** The brokers' addresses, once started. */
  public String servers() {
    return servers;
  }

  /** Blocks for as long as the service is well, and returns what stopped it. */
  public Refusal failed() {
    Throwable cause = failure.join();
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    return new Refusal(
        "the service has stopped: " + (cause instanceof Refusal ? cause.getMessage() : cause));
  }

  /**
   * Commits what has been done, and leaves the groups so that other instances take over at once.
   */
  @Override
  public synchronized void close() throws IOException {
    closed = true;
    CloseOptions options =
        CloseOptions.timeout(CLOSE_TIMEOUT)
            .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP);
    applications.parallelStream().forEach(application -> application.close(options));
    applications.clear();
    while (!resources.isEmpty()) {
      resources.pop().close();
    }
  }
}
