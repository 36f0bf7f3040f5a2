package io.tagstream.service.config;

import static org.assertj.core.api.Assertions.assertThatCode;

import io.tagstream.Released;
import io.tagstream.model.settings.Algorithm;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.streams.pipeline.PipelineSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Released settings keep their names, defaults and ranges. {@link Released} says how to record a
 * later release.
 */
class ReleasedSettingsTest {
  @Test
  void everyReleasedDefaultIsUnchanged() throws IOException {
    Released.assertKept("setting-defaults.txt", defaults());
  }

  @Test
  void everyReleasedChoiceAndRangeIsStillAccepted() throws IOException {
    for (String line : Released.lines("setting-values.txt")) {
      String[] setting = line.split("=", 2);
      assertThatCode(() -> new Config().set(setting[0], setting[1]))
          .as(line)
          .doesNotThrowAnyException();
    }
  }

  static Stream<String> defaults() throws IOException {
    List<String> lines = new ArrayList<>();
    ProcessSettings.names()
        .forEach(name -> lines.add("process: " + name + "=" + new Config().text(name)));
    lines.add("gate: " + GateSettings.MARGIN.name() + "=" + GateSettings.MARGIN.defaultValue());
    ModelSettings.of(Map.of()).values().entrySet().forEach(value -> lines.add("model: " + value));
    Algorithm.titles().forEach(learner -> lines.addAll(modelDefaults("learner", learner)));
    lines.addAll(modelDefaults("inference", "gibbs"));
    lines.addAll(modelDefaults("kernel", "polynomial"));
    lines.addAll(modelDefaults("loss", "per-label"));
    lines.addAll(pipelineDefaults());
    return lines.stream();
  }

  private static List<String> modelDefaults(String name, String choice) {
    return ModelSettings.of(Map.of(name, choice)).values().entrySet().stream()
        .map(value -> "model with " + name + "=" + choice + ": " + value)
        .toList();
  }

  private static List<String> pipelineDefaults() throws IOException {
    Config config = new Config().set("pipelines.NAME.source", "lines");
    PipelineSpec spec = config.pipelines().specs(config).get(0);
    Config enriched =
        new Config().set("pipelines.NAME.source", "lines").set("pipelines.NAME.writes", "enriched");
    return Stream.of(
            "sink=" + spec.sink(),
            "model=" + spec.model(),
            "writes=" + spec.writes().name().toLowerCase(Locale.ROOT),
            "start=" + config.pipelines().startPosition("NAME"),
            "into=" + enriched.pipelines().specs(enriched).get(0).into(),
            "keep=" + String.join(",", spec.mask().keep()),
            "review=" + spec.reviews())
        .map(value -> "pipeline: " + value)
        .toList();
  }
}
