package io.tagstream.service;

import static java.util.Objects.requireNonNull;

import io.tagstream.data.Refusal;
import io.tagstream.kernels.Kernels;
import io.tagstream.model.Gate;
import io.tagstream.model.ModelSettings;
import io.tagstream.streams.EventTopology;
import io.tagstream.streams.FeedbackTopology;
import io.tagstream.streams.ServedModels;
import io.tagstream.streams.Topic;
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
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The learner, the tagger or both, with an embedded broker unless a cluster is configured. */
public final class Service implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Service.class);
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(7);

  /** Longer than a command's: a client waits 10 s for a dead broker before it tries the next. */
  private static final Duration REACH = Duration.ofSeconds(25);

  private static final Duration ORPHANS_EVERY = Duration.ofMillis(500);
  private static final Duration WEIGHTS_EVERY = Duration.ofSeconds(5);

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
    Cluster cluster = new Cluster(servers, REACH);
    resources.push(cluster::close);
    return launch(roles, cluster, TopicSetup.prepare(cluster, config, settings), gates);
  }

  private CompletableFuture<Void> launch(
      List<Role> roles, Cluster cluster, Wiring wiring, Function<String, @Nullable Gate> gates)
      throws IOException {
    RocksLibrary.load();
    LOG.info("Arithmetic: {}", Kernels.describe());
    WeightsTopic weights = new WeightsTopic(cluster, config.topic(Topic.WEIGHTS));
    repeat(weights::check, WEIGHTS_EVERY);
    TaggerClients clients = new TaggerClients();
    ServedModels models = new ServedModels(clients::catchUp);
    Map<Role, CompletableFuture<Void>> running = new EnumMap<>(Role.class);
    for (Role role : roles) {
      Properties properties = StreamsSettings.of(role, config, cluster);
      KafkaStreams application =
          switch (role) {
            case LEARNER ->
                new KafkaStreams(Topologies.learner(wiring, gates, workers()), properties);
            case TAGGER -> new KafkaStreams(Topologies.tagger(wiring, models), properties, clients);
            case FEEDBACK -> new KafkaStreams(FeedbackTopology.of(wiring), properties);
            case EVENTS -> new KafkaStreams(EventTopology.of(wiring, models), properties);
          };
      applications.add(application);
      String id = config.applicationId(role);
      LocalState state =
          new LocalState(StreamsSettings.stateDirectory(config, cluster).resolve(id + ".source"));
      state.claim(role == Role.TAGGER ? weights.id() : "changelog", application::cleanUp);
      repeat(state::touch, LocalState.TOUCH_EVERY);
      Orphans orphans = new Orphans(cluster, id);
      repeat(orphans::abort, ORPHANS_EVERY);
      // Events are tagged with the tagger's models, so they wait until it has loaded them.
      CompletableFuture<Void> after =
          role == Role.EVENTS
              ? requireNonNull(running.get(Role.TAGGER))
              : CompletableFuture.completedFuture(null);
      running.put(role, launch(application, role, orphans, after));
    }
    return CompletableFuture.allOf(running.values().toArray(CompletableFuture[]::new));
  }

  /** Runs a chore on a thread of its own until closing. Its failure is the service's. */
  private void repeat(Runnable chore, Duration pause) {
    ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(daemons("chore"));
    resources.push(timer::shutdownNow);
    Runnable guarded =
        () -> {
          try {
            chore.run();
          } catch (RuntimeException | Error cause) {
            failure.complete(cause);
          }
        };
    timer.scheduleWithFixedDelay(
        guarded, pause.toMillis(), pause.toMillis(), TimeUnit.MILLISECONDS);
  }

  private static ThreadFactory daemons(String name) {
    return work -> {
      Thread thread = new Thread(work, name);
      thread.setDaemon(true);
      return thread;
    };
  }

  /**
   * More threads than a small machine has cores, so that a slow model leaves some to the others.
   */
  private Executor workers() {
    ExecutorService workers =
        Executors.newFixedThreadPool(
            Math.max(4, Runtime.getRuntime().availableProcessors()), daemons("learning"));
    resources.push(workers::shutdown);
    return workers;
  }

  private CompletableFuture<Void> launch(
      KafkaStreams application, Role role, Orphans orphans, CompletableFuture<Void> after) {
    CompletableFuture<Void> running = new CompletableFuture<>();
    application.setUncaughtExceptionHandler(
        cause -> {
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
    applications.stream()
        .map(
            application ->
                CompletableFuture.runAsync(
                    () -> application.close(options),
                    work -> daemons("close").newThread(work).start()))
        .toList()
        .forEach(CompletableFuture::join);
    applications.clear();
    while (!resources.isEmpty()) {
      resources.pop().close();
    }
  }
}
