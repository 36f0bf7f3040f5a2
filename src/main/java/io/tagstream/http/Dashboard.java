package io.tagstream.http;

import static java.util.Objects.requireNonNull;

import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.ServiceUnavailableResponse;
import io.tagstream.model.settings.Setting;
import io.tagstream.service.client.ModelAdminClient;
import io.tagstream.service.config.Config;
import io.tagstream.service.runtime.Service;
import io.tagstream.streams.common.Observer;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** The page, and the private routes that it alone uses. */
final class Dashboard implements AutoCloseable {
  private static final int VERSIONS = 50;

  private final Config config;
  private final Service service;
  private final Meters meters;

  /** While Kafka or the registry is away, open pages must not take up every thread. */
  private final Lock reading = new ReentrantLock();

  private @Nullable Board board;

  Dashboard(Config config, Service service, Meters meters) {
    this.config = config;
    this.service = service;
    this.meters = meters;
  }

  void route(RoutesConfig routes, Guard guard) {
    routes.get(
        "/",
        call ->
            call.status(guard.admits(call) ? 200 : 401)
                .contentType("text/html; charset=utf-8")
                .result(requireNonNull(Dashboard.class.getResourceAsStream("index.html"))));
    routes.get("/dashboard/{name}/state", this::state);
    routes.get("/dashboard/{name}/versions", this::versions);
    routes.post("/dashboard/{name}/rollback", this::rollBack);
  }

  private void state(Context call) throws InterruptedException {
    String model = Calls.model(call);
    Map<String, Object> state = new HashMap<>(meters.totals(model));
    Observer.Progress progress = meters.progress(model);
    state.put("backlog", progress == null ? 0 : progress.backlog());
    state.put("lags", service.lags());
    state.put("now", System.currentTimeMillis());
    if (!reading.tryLock(2, TimeUnit.SECONDS)) {
      throw new ServiceUnavailableResponse("waiting for Kafka or the schema registry");
    }
    try {
      if (board == null) {
        board =
            new Board(
                Calls.connection(service), Setting.toDuration(config.text("feedback-retention")));
      }
      state.putAll(board.describe(model));
    } finally {
      reading.unlock();
    }
    Calls.json(call, state);
  }

  private void versions(Context call) {
    try (ModelAdminClient control = new ModelAdminClient(Calls.connection(service))) {
      long before = call.queryParam("before") == null ? Long.MAX_VALUE : number(call, "before");
      Calls.json(
          call,
          control.versions(Calls.model(call), before, VERSIONS).stream().limit(VERSIONS).toList());
    }
  }

  private void rollBack(Context call) {
    try (ModelAdminClient control = new ModelAdminClient(Calls.connection(service))) {
      Calls.json(
          call,
          Map.of("version", control.rollBack(Calls.model(call), number(call, "to")).version()));
    }
  }

  private static long number(Context call, String name) {
    return Long.parseLong(
        Setting.integer(name, 0, 1, Long.MAX_VALUE).check(String.valueOf(call.queryParam(name))));
  }

  @Override
  public void close() {
    // A reader that is stuck ends with the connection.
    if (reading.tryLock()) {
      try {
        if (board != null) {
          board.close();
        }
      } finally {
        reading.unlock();
      }
    }
  }
}
