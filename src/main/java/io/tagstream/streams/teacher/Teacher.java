package io.tagstream.streams.teacher;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.tagstream.model.serving.ModelVersion;
import io.tagstream.streams.common.TopologyContext;
import io.tagstream.streams.pipeline.Pipeline;
import io.tagstream.streams.pipeline.PipelineSpec;
import io.tagstream.streams.pipeline.SinkFormat;
import io.tagstream.streams.tagger.ServedModels;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A teacher as one process runs it.
 *
 * @param pipelines those whose texts it may be sent
 * @param sinkBytes by pipeline, the largest record that its topics take
 * @param sources the sources of all teachers' examples, which are no people's
 * @param showsCorrections false if those might hold text that a mask must not let out
 */
public record Teacher(
    TeacherSpec spec,
    Function<JsonNode, CompletableFuture<CallResult>> client,
    ServedModels models,
    List<Pipeline> pipelines,
    Map<String, Integer> sinkBytes,
    Set<String> sources,
    boolean showsCorrections) {

  /**
   * Whether a teacher of a pipeline's model may read its source. No mask that reads it may object.
   */
  public static boolean mayRead(PipelineSpec pipeline, List<PipelineSpec> all) {
    return !pipeline.isFeed()
        && all.stream()
            .allMatch(other -> other.showsTeacher() || !other.source().equals(pipeline.source()));
  }

  @Nullable ModelVersion openVersion() {
    return models.snapshot(spec.model());
  }

  /** How sure the served version is of a text. */
  double confidence(Question question) {
    try (ModelVersion version = openVersion()) {
      return question.confidence(version);
    }
  }

  SinkFormat sinkFormat(Pipeline pipeline, TopologyContext topology) {
    return new SinkFormat(
        topology.format(),
        topology.registry(),
        requireNonNull(sinkBytes.get(pipeline.spec().name())));
  }
}
