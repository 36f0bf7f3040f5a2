package io.tagstream.streams.pipeline;

import static java.util.Objects.requireNonNull;

import io.tagstream.avro.PredictionRecord;
import io.tagstream.data.Example;
import io.tagstream.data.Refusal;
import io.tagstream.data.Request;
import io.tagstream.data.SpanLabel;
import io.tagstream.model.serving.ModelVersion;
import io.tagstream.model.training.ValidationGate;
import io.tagstream.streams.tagger.ServedModels;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A pipeline as one process runs it: which version of the model it may use. Threads share it. */
public final class Pipeline {
  /** More trusted items would take longer to score than a record should wait. */
  private static final int MAX_ITEMS_SCORED_IN_LINE = 5_000;

  /**
   * The outcome of checking the served model.
   *
   * @param version null if none is served
   * @param reason null if the pipeline may use the version
   */
  public record Verdict(@Nullable ModelVersion version, @Nullable WaitReason reason) {}

  private final PipelineSpec spec;
  private final ServedModels models;
  private final ModelCheck check;
  private final boolean isQuickToCheck;
  private final @Nullable String hashKey;
  private final PathMatches pathMatches;
  private volatile @Nullable Verdict verdict;

  /**
   * Refuses a pipeline that lacks something which its settings need.
   *
   * @param gate the model's gate, if it has one
   * @param environment gives an environment variable, or null
   */
  public Pipeline(
      PipelineSpec spec,
      ServedModels models,
      @Nullable ValidationGate gate,
      Function<String, @Nullable String> environment) {
    if (spec.needsRecall() && gate == null) {
      throw new Refusal(
          "pipeline "
              + spec.name()
              + ": require.recall is measured on the gate's examples; name their file in models."
              + spec.model()
              + ".gate");
    }
    List<Example> trusted = gate != null && spec.needsRecall() ? gate.examples() : List.of();
    this.spec = spec;
    this.models = models;
    this.check = new ModelCheck(spec, trusted);
    this.isQuickToCheck =
        trusted.stream().mapToLong(example -> example.input().size()).sum()
            <= MAX_ITEMS_SCORED_IN_LINE;
    this.hashKey =
        spec.mask().style() == PipelineSpec.MaskStyle.HASH ? hashKey(spec, environment) : null;
    this.pathMatches = new PathMatches(spec);
  }

  private static String hashKey(PipelineSpec spec, Function<String, @Nullable String> environment) {
    String key = environment.apply(spec.mask().hashKeyVariable());
    if (key == null || key.isBlank()) {
      throw new Refusal(
          "pipeline "
              + spec.name()
              + ": the environment variable that mask-key-env names is not set, or is empty");
    }
    // A key that was read from a file may end in a line break on one machine and not on another.
    return key.strip();
  }

  public PipelineSpec spec() {
    return spec;
  }

  public PathMatches pathMatches() {
    return pathMatches;
  }

  /** What all instances must agree on. A hash under the key stands for the key. */
  public Map<String, String> definition() {
    Map<String, String> definition = new TreeMap<>(spec.definition());
    if (hashKey != null) {
      definition.put("mask-key-env", "the key with the hash " + newStandIns().hash(""));
    }
    return definition;
  }

  StandIns newStandIns() {
    return new StandIns(spec.mask().style(), hashKey);
  }

  /** Checks the version that is served now, unless that has been done. */
  public synchronized Verdict checkModel() {
    Verdict last = verdict;
    ModelVersion version = models.snapshot(spec.model());
    if (version == null) {
      last = new Verdict(null, absence());
    } else if (last == null || !version.equals(last.version)) {
      last = new Verdict(version, check.check(version));
    }
    verdict = last;
    return last;
  }

  private WaitReason absence() {
    return models.isUnavailable(spec.model())
        ? new WaitReason(
            WaitReason.Cause.UNAVAILABLE,
            "this tagger has no whole version of model " + spec.model())
        : new WaitReason(
            WaitReason.Cause.NO_MODEL,
            "there is no model " + spec.model() + "; create, teach or import it");
  }

  /**
   * The version for the next record. Where a check is slow, that is the last one to have passed,
   * and whoever calls {@link #checkModel} brings it up to date.
   *
   * @throws ModelUnavailableException if there is none by the deadline, or at a shutdown
   */
  ModelVersion awaitAvailable(Instant deadline) {
    Verdict last = verdict;
    Verdict now = isQuickToCheck || last == null || last.reason != null ? checkModel() : last;
    for (; now.reason != null; now = checkModel()) {
      models.awaitChange(deadline, "pipeline " + spec.name() + " waits: " + now.reason.text());
    }
    return requireNonNull(now.version);
  }

  PredictionRecord answer(ModelVersion version, Request request) {
    return models.answer(spec.model(), version, request);
  }

  boolean findsSpans(ModelVersion version) {
    return spec.needsSpans() || SpanLabel.markSpans(version.labels());
  }
}
