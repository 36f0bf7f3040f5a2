package io.tagstream.service.config;

import static java.util.Objects.requireNonNull;

import io.tagstream.data.Refusal;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.pipeline.PipelineConflicts;
import io.tagstream.streams.pipeline.PipelineSpec;
import io.tagstream.streams.teacher.Teacher;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The settings under {@code pipelines}. */
public final class PipelineSettings {
  static final String SECTION = "pipelines.";

  private static final Pattern NAME = Pattern.compile("([A-Za-z0-9_-]{1,64})\\.(.+)");

  private final SortedMap<String, PipelineDefinition> byName = new TreeMap<>();

  PipelineSettings() {}

  static Set<String> names() {
    return PipelineDefinition.names();
  }

  /** Takes {@code pipelines.NAME.SETTING}. */
  void set(String name, String value, Function<String, Path> paths) {
    Matcher parts = NAME.matcher(name.substring(SECTION.length()));
    if (!parts.matches()) {
      throw new Refusal(
          Refusal.quote(name)
              + " is not pipelines.NAME.SETTING, with a name of 1 to 64 ASCII letters, digits, '_' or '-'");
    }
    try {
      byName
          .computeIfAbsent(parts.group(1), PipelineDefinition::new)
          .set(parts.group(2), value, paths);
    } catch (Refusal refusal) {
      throw refusal.at("pipeline " + parts.group(1));
    }
  }

  /** Where a pipeline without committed offsets starts to read: earliest or latest. */
  public String startPosition(String pipeline) {
    return requireNonNull(byName.get(pipeline)).text("start");
  }

  /** Every pipeline, checked alone and against the others. */
  public List<PipelineSpec> specs(Config config) throws IOException {
    List<PipelineSpec> specs = new ArrayList<>();
    for (Map.Entry<String, PipelineDefinition> pipeline : byName.entrySet()) {
      try {
        PipelineSpec spec = pipeline.getValue().spec(config);
        checkTopics(spec, config);
        specs.add(spec);
      } catch (Refusal refusal) {
        throw refusal.at("pipeline " + pipeline.getKey());
      }
    }
    Map<String, Map<String, String>> definitions = new TreeMap<>();
    specs.forEach(spec -> definitions.put(spec.name(), spec.definition()));
    for (PipelineSpec spec : specs) {
      String conflict = PipelineConflicts.among(spec.name(), definitions);
      if (conflict != null) {
        throw new Refusal(conflict).at("pipeline " + spec.name());
      }
      if (spec.ask() != null && !Teacher.mayRead(spec, specs)) {
        throw new Refusal(
            "pipeline "
                + spec.name()
                + ": it asks a teacher about a topic that another pipeline masks; to allow that, give that one '"
                + PipelineDefinition.SHOWS_TEACHER
                + ": true'");
      }
    }
    return specs;
  }

  private static void checkTopics(PipelineSpec spec, Config config) {
    PipelineSpec.Doubtful doubtful = spec.doubtful();
    if (doubtful != null && doubtful.topic().equals(spec.sink())) {
      throw new Refusal("doubtful.topic must differ from the sink");
    }
    for (Topic reserved : Topic.values()) {
      String topic = config.topic(reserved);
      if (topic.equals(spec.source())
          || (!spec.isFeed() && topic.equals(spec.sink()))
          || (doubtful != null && topic.equals(doubtful.topic()))) {
        throw new Refusal(
            "topic " + topic + " is tagstream's own; choose another source, sink or name");
      }
    }
  }
}
