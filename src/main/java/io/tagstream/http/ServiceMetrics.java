package io.tagstream.http;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.internal.ModelDescription;
import io.tagstream.service.runtime.PipelineApplication;
import io.tagstream.service.runtime.Service;
import io.tagstream.streams.common.Observer;
import io.tagstream.streams.pipeline.PipelineSpec;
import io.tagstream.streams.pipeline.WaitReason;
import io.tagstream.streams.tagger.ServedModels;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The metrics of this process, for Prometheus and the dashboard. */
public final class ServiceMetrics implements Observer {
  static final String MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  private static final String REQUESTS = "tagstream.requests";
  private static final String LATENCY = "tagstream.request.latency";
  private static final Duration[] BUCKETS =
      LongStream.of(1, 2, 5, 10, 25, 50, 100, 250, 1_000, 10_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  private record ReplyKey(String input, String model, String status) {}

  private record ReplyMeters(Counter count, Timer latency) {}

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Map<ReplyKey, ReplyMeters> replies = new ConcurrentHashMap<>();
  private final Map<String, Progress> learners = new ConcurrentHashMap<>();
  private final Map<String, Teaching> teachers = new ConcurrentHashMap<>();
  private final Map<String, MultiGauge> gauges = new HashMap<>();

  /**
   * A request can name any model, so only a model that answered becomes a label. This bounds the
   * count of time series.
   */
  @Override
  public void answered(String topic, PredictionRecord reply, long millis) {
    ReplyKey key =
        new ReplyKey(topic, reply.getVersion() == null ? "" : reply.getModel(), reply.getStatus());
    ReplyMeters meters = replies.computeIfAbsent(key, this::register);
    meters.count.increment();
    meters.latency.record(Math.max(0, millis), TimeUnit.MILLISECONDS);
  }

  private ReplyMeters register(ReplyKey key) {
    Tags tags = Tags.of("model", key.model, "input", key.input);
    return new ReplyMeters(
        registry.counter(REQUESTS, tags.and("status", key.status)),
        Timer.builder(LATENCY).tags(tags).serviceLevelObjectives(BUCKETS).register(registry));
  }

  @Override
  public void refused(String topic, String model) {
    boolean known =
        learners.containsKey(model)
            || replies.keySet().stream().anyMatch(key -> key.model.equals(model));
    registry
        .counter("tagstream.dead.letters", "input", topic, "model", known ? model : "")
        .increment();
  }

  @Override
  public void skipped(String topic) {
    registry.counter("tagstream.tombstones", "input", topic).increment();
  }

  @Override
  public void progress(String model, @Nullable Progress progress) {
    if (progress == null) {
      learners.remove(model);
    } else {
      learners.put(model, progress);
    }
  }

  @Override
  public void scored(String model, int examples) {
    registry.counter("tagstream.examples", "model", model).increment(examples);
  }

  @Override
  public void doubtful(String pipeline) {
    registry.counter("tagstream.pipeline.doubtful", "pipeline", pipeline).increment();
  }

  @Override
  public void teaching(String teacher, @Nullable Teaching state) {
    teachers.compute(teacher, (name, before) -> state);
  }

  @Override
  public void called(String teacher, String outcome, long promptTokens, long completionTokens) {
    registry.counter("tagstream.teacher.calls", "teacher", teacher, "outcome", outcome).increment();
    registry
        .counter("tagstream.teacher.tokens", "teacher", teacher, "kind", "prompt")
        .increment(promptTokens);
    registry
        .counter("tagstream.teacher.tokens", "teacher", teacher, "kind", "completion")
        .increment(completionTokens);
  }

  @Override
  public void leftOut(String teacher, String reason) {
    registry
        .counter("tagstream.teacher.left.out", "teacher", teacher, "reason", reason)
        .increment();
  }

  boolean isRestoring() {
    return learners.values().stream().anyMatch(Progress::restoring);
  }

  /** Null unless this process learns the model. */
  @Nullable Progress progress(String model) {
    return learners.get(model);
  }

  /** How many of a model's requests this process has answered, and the seconds that they took. */
  Map<String, Double> totals(String model) {
    Collection<Timer> timers = registry.find(LATENCY).tag("model", model).timers();
    return Map.of(
        "requests", timers.stream().mapToDouble(Timer::count).sum(),
        "seconds", timers.stream().mapToDouble(timer -> timer.totalTime(TimeUnit.SECONDS)).sum());
  }

  synchronized String scrape(Service service) {
    ServedModels models = service.models();
    Map<String, ModelDescription> served = new HashMap<>();
    if (models != null) {
      models.list().forEach(model -> served.put(model.getName(), model));
      long now = System.currentTimeMillis();
      setGauge(
          "version.age.seconds",
          "model",
          served,
          model -> (now - models.arrival(model.getName())) / 1e3);
    }
    setGauge("model.version", "model", served, ModelDescription::getVersion);
    setGauge(
        "model.versions.held",
        "model",
        served,
        model -> model.getLearnedVersion() - model.getVersion());
    setGauge("model.features", "model", served, ModelDescription::getFeatures);
    setGauge("model.labels", "model", served, model -> model.getLabels().size());
    setGauge("model.examples", "model", served, ModelDescription::getExamples);
    setGauge("model.bytes", "model", learners, Progress::bytes);
    setGauge("running.score", "model", learners, Progress::score);
    setGauge("backlog.records", "model", learners, Progress::backlog);
    setGauge("lag.records", "application", service.consumerLags(), Long::doubleValue);
    setGauge("teacher.asked.share", "teacher", teachers, Teaching::askedShare);
    setGauge("teacher.agreement", "teacher", teachers, Teaching::agreement);
    setGauge("teacher.calls.left", "teacher", teachers, Teaching::callsLeft);
    setGauge("teacher.questions", "teacher", teachers, Teaching::questions);
    setGauge("teacher.held.records", "teacher", teachers, Teaching::held);
    setGauge("teacher.available", "teacher", teachers, state -> state.available() ? 1 : 0);
    setPipelineGauges(service.ownPipelines());
    return registry.scrape();
  }

  private void setPipelineGauges(List<PipelineApplication> pipelines) {
    List<MultiGauge.Row<?>> waiting = new ArrayList<>();
    List<MultiGauge.Row<?>> unmatched = new ArrayList<>();
    for (PipelineApplication application : pipelines) {
      PipelineSpec spec = application.pipeline().spec();
      Tags tags = Tags.of("pipeline", spec.name());
      WaitReason reason = application.reason();
      waiting.add(
          MultiGauge.Row.of(
              tags.and("reason", reason == null ? "" : reason.cause().title()),
              reason == null ? 0 : 1));
      List<String> paths = application.pipeline().pathMatches().unmatched();
      for (String path : Set.copyOf(spec.texts().paths())) {
        unmatched.add(MultiGauge.Row.of(tags.and("path", path), paths.contains(path) ? 1 : 0));
      }
    }
    setGauge("pipeline.waiting", waiting);
    setGauge("pipeline.path.unmatched", unmatched);
  }

  private <T> void setGauge(
      String name, String label, Map<String, T> rows, ToDoubleFunction<T> value) {
    List<MultiGauge.Row<?>> all = new ArrayList<>();
    rows.forEach(
        (key, row) -> all.add(MultiGauge.Row.of(Tags.of(label, key), value.applyAsDouble(row))));
    setGauge(name, all);
  }

  private void setGauge(String name, List<MultiGauge.Row<?>> all) {
    gauges
        .computeIfAbsent(name, unused -> MultiGauge.builder("tagstream." + name).register(registry))
        .register(all, true);
  }
}
