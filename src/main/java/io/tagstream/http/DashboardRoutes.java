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
final class DashboardRoutes implements AutoCloseable {
  private static final int VERSIONS_PER_PAGE = 50;

  private final Config config;
  private final Service service;
  private final ServiceMetrics metrics;

  /**
   * Taken with a timeout, so that open pages do not block every thread while Kafka or the registry
   * is down.
   */
  private final Lock dataLock = new ReentrantLock();

  private @Nullable DashboardData data;

  DashboardRoutes(Config config, Service service, ServiceMetrics metrics) {
    this.config = config;
    this.service = service;
    this.metrics = metrics;
  }

  void route(RoutesConfig routes, AccessFilter access) {
    routes.get(
        "/",
        ctx ->
            ctx.status(access.isAuthorised(ctx) ? 200 : 401)
                .contentType("text/html; charset=utf-8")
                .result(requireNonNull(DashboardRoutes.class.getResourceAsStream("index.html"))));
    routes.get("/dashboard/{name}/state", this::state);
    routes.get("/dashboard/{name}/versions", this::versions);
    routes.post("/dashboard/{name}/rollback", this::rollBack);
  }

  private void state(Context ctx) throws InterruptedException {
    String model = Handlers.modelName(ctx);
    Map<String, Object> state = new HashMap<>(metrics.totals(model));
    Observer.Progress progress = metrics.progress(model);
    state.put("backlog", progress == null ? 0 : progress.backlog());
    state.put("lags", service.consumerLags());
    state.put("pipelines", service.describePipelines());
    state.put("now", System.currentTimeMillis());
    if (!dataLock.tryLock(2, TimeUnit.SECONDS)) {
      throw new ServiceUnavailableResponse("waiting for Kafka or the schema registry");
    }
    try {
      if (data == null) {
        data =
            new DashboardData(
                Handlers.connection(service),
                Setting.toDuration(config.text("feedback-retention")));
      }
      state.putAll(data.describe(model));
    } finally {
      dataLock.unlock();
    }
    Handlers.sendJson(ctx, state);
  }

  private void versions(Context ctx) {
    try (ModelAdminClient admin = new ModelAdminClient(Handlers.connection(service))) {
      long before = ctx.queryParam("before") == null ? Long.MAX_VALUE : number(ctx, "before");
      Handlers.sendJson(
          ctx,
          admin.versions(Handlers.modelName(ctx), before, VERSIONS_PER_PAGE).stream()
              .limit(VERSIONS_PER_PAGE)
              .toList());
    }
  }

  private void rollBack(Context ctx) {
    try (ModelAdminClient admin = new ModelAdminClient(Handlers.connection(service))) {
      Handlers.sendJson(
          ctx,
          Map.of("version", admin.rollBack(Handlers.modelName(ctx), number(ctx, "to")).version()));
    }
  }

  private static long number(Context ctx, String name) {
    return Long.parseLong(
        Setting.integer(name, 0, 1, Long.MAX_VALUE).check(String.valueOf(ctx.queryParam(name))));
  }

  @Override
  public void close() {
    // If a request is blocked in a read, do not wait for it. It fails once the connection closes.
    if (dataLock.tryLock()) {
      try {
        if (data != null) {
          data.close();
        }
      } finally {
        dataLock.unlock();
      }
    }
  }
}
