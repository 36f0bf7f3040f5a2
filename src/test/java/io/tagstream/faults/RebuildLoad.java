package io.tagstream.faults;

import io.tagstream.service.client.Connection;
import io.tagstream.service.client.ModelAdminClient;
import io.tagstream.service.client.Rebuilds;
import io.tagstream.service.config.Config;
import io.tagstream.streams.common.Commands;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.KafkaException;

/**
 * Rebuilds one model again and again, in place and through a challenger that is promoted. Neither
 * changes a setting, so the model must stay what offline training gives.
 */
final class RebuildLoad implements AutoCloseable {
  private static final long PAUSE_MILLIS = 5_000;
  private static final String CHALLENGER = "calf";

  /** What a fault may make of a command, without harm. */
  private static final String INTERRUPTED =
      "(?s).*(3 times|restarted during|is running|no answer|cannot write).*";

  private final String servers;
  private final Thread thread = new Thread(this::run, "rebuilds");
  private final List<String> failures = new CopyOnWriteArrayList<>();
  private final AtomicInteger rebuilds = new AtomicInteger();
  private final AtomicInteger promotions = new AtomicInteger();
  private volatile boolean stopped;

  RebuildLoad(String servers) {
    this.servers = servers;
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  private void run() {
    for (int round = 0; !stopped; round++) {
      try (Connection connection = new Connection(new Config(), servers);
          ModelAdminClient admin = new ModelAdminClient(connection)) {
        runOnce(admin, CHALLENGER + round);
        Thread.sleep(PAUSE_MILLIS);
      } catch (KafkaException brokerAway) {
        System.out.println("A rebuild is begun again: " + brokerAway);
      } catch (Exception e) {
        if (!String.valueOf(e.getMessage()).matches(INTERRUPTED)) {
          failures.add(e.toString());
        }
      }
    }
  }

  private void runOnce(ModelAdminClient admin, String challenger) throws IOException {
    Rebuilds model = new Rebuilds(admin, Traffic.REBUILT);
    model.rebuild(Commands.plainOrder(), Map.of(), (learned, share) -> {});
    rebuilds.incrementAndGet();
    model.challenge(challenger, Commands.plainOrder(), Map.of(), (learned, share) -> {});
    try {
      model.promote(challenger, false);
      promotions.incrementAndGet();
    } finally {
      admin.delete(List.of(challenger));
    }
  }

  /** Begins no further round, and says whether the last has ended. */
  boolean stop() {
    stopped = true;
    return !thread.isAlive();
  }

  int rebuilds() {
    return rebuilds.get();
  }

  int promotions() {
    return promotions.get();
  }

  /** The commands that failed in a way that no fault explains. */
  List<String> failures() {
    return failures;
  }

  @Override
  public void close() {
    stop();
    thread.interrupt();
  }
}
