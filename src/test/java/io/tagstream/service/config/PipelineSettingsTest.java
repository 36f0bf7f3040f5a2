package io.tagstream.service.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tagstream.data.Refusal;
import io.tagstream.io.FieldMap;
import io.tagstream.streams.pipeline.PipelineSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PipelineSettingsTest {
  @TempDir private Path dir;

  private List<PipelineSpec> load(String yaml) throws IOException {
    Config config = new Config().load(Files.writeString(dir.resolve("my.yaml"), yaml));
    return config.pipelines().specs(config);
  }

  @Test
  void aSourceIsAllThatIsNeeded() throws IOException {
    assertThat(load("pipelines: {logs: {source: app.logs}}"))
        .containsExactly(
            new PipelineSpec(
                "logs",
                "app.logs",
                "tagstream.logs",
                "default",
                PipelineSpec.Writes.PREDICTION,
                new FieldMap(new TreeMap<>()),
                null,
                "prediction",
                Set.of(),
                true));
  }

  @Test
  void aMaskIsNotReviewedUnlessToldTo() throws IOException {
    assertThat(
            load(
                "pipelines: {a: {source: s, writes: masked, keep: [HOST, PORT]}, b: {source: s, writes: masked, review: true}}"))
        .map(spec -> List.of(spec.reviews(), spec.keep()))
        .containsExactly(List.of(false, Set.of("HOST", "PORT")), List.of(true, Set.of()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {sorce: s}                                          | the nearest is 'source'
      {source: s, text: m}                                | the nearest is 'fields.text'
      {source: s, fields: {txt: m}}                       | the nearest is 'fields.text'
      {source: s, writes: mask}                           | one of prediction, enriched, masked, examples
      {model: m}                                          | needs a source
      {source: s, model: a b}                             | bad model name
      {source: s, sink: s}                                | read what it writes
      {source: s, sink: tagstream.weights}                | tagstream's own
      {source: s, keep: [A]}                              | keep does not go with 'writes: prediction'
      {source: s, fields: {text: m, labels: l}}           | fields.labels does not go with
      {source: s, writes: masked, fields: {tokens: t}}    | fields.tokens does not go with
      {source: s, fields: {id: i}}                        | one of text, tokens and features
      {source: s, writes: examples, fields: {text: m}}    | one of labels, spans and tags
      {source: s, schema: my.yaml}                        | is no Avro schema
      """)
  void aMistakeIsRefusedByName(String pipeline, String cause) {
    assertThatThrownBy(() -> load("pipelines: {mine: " + pipeline + "}"))
        .isInstanceOf(Refusal.class)
        .hasMessageContainingAll("pipeline mine", cause);
  }

  @Test
  void aTypoInTheSectionNameIsRefused() {
    assertThatThrownBy(() -> load("pipeline: {mine: {source: s}}"))
        .hasMessageContaining("the nearest is 'pipelines.mine.source'");
    assertThatThrownBy(() -> load("pipelines: [{source: s}]"))
        .hasMessageContaining("each by its name");
  }

  @Test
  void theShippedFilesLoad() throws IOException {
    Config config = new Config().load(Path.of("topology/pipelines.yaml"));
    String manifest = Files.readString(Path.of("docker/kubernetes.yaml"));

    assertThat(config.pipelines().specs(config))
        .map(PipelineSpec::writes)
        .contains(PipelineSpec.Writes.values());
    assertThat(PipelineSettings.names())
        .allSatisfy(
            name ->
                assertThat(Path.of("topology/default.yaml")).content().contains(" " + name + ":"));
    assertThat(load(manifest.split("tagstream.yaml: \\|\n")[1].split("---")[0].stripIndent()))
        .hasSize(1);
  }
}
