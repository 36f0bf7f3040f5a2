package io.tagstream.cli;

import static io.tagstream.cli.Outcome.tagstream;
import static io.tagstream.streams.Samples.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code pipeline try} on files, with a model file and no broker. */
class PipelineTryTest extends CommandCase {
  private Outcome tryOn(Path file, String settings) throws IOException {
    Path rules =
        write(
            "rules.yaml",
            List.of(
                "- {label: USER, words: [alice, bob, carol]}",
                "- {label: PORT, pattern: 'port (?P<span>\\S+)'}"));
    Path config = write("my.yaml", List.of("pipelines: {mine: {source: s, " + settings + "}}"));
    return tagstream(
        "pipeline",
        "try",
        "mine",
        "--config",
        config,
        file,
        "--model-file",
        train(corpus(List.of()), "--set", "rules=" + rules));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'m':'by bob'}\n{'m':'none'}",
        "\uFEFF{'m':'by bob'}\r\n\r\n{'m':'none'}\r\n",
        "[{'m':'by bob'},{'m':'none'}]",
        "[\n  {\n    'm': 'by bob'\n  },\n  {'m': 'none'}\n]\n",
        "{\r\n  'm': 'by bob'\r\n}\r\n{\r\n  'm': 'none'\r\n}"
      })
  void aFileGivesTheSameHoweverItWasSaved(String content) throws IOException {
    Outcome outcome =
        tryOn(
            Files.writeString(dir.resolve("values"), json(content)), "writes: fields, texts: [m]");

    assertThat(outcome.ok().lines()).containsExactly(json("{'USER':'bob'}"), "{}");
  }

  @Test
  void whatWouldNotReachTheSinkIsNamedWithItsLine() throws IOException {
    Path file =
        write("values", List.of(json("{'m':'port 22'}"), "", json("{'m':'port x'}"), "junk"));

    Outcome outcome =
        tryOn(
            file, "writes: fields, texts: [m, mm], types: {port: integer}, require: {examples: 5}");

    assertThat(outcome.ok().lines()).containsExactly(json("{'PORT':22}"));
    assertThat(outcome.err())
        .contains(
            "would wait: model default has 0 examples",
            "values:3: doubtful: PORT must be an integer",
            "values:4: dead letter: not valid JSON",
            "the path 'mm' found no text",
            "1 for tagstream.mine, 1 doubtful, 1 dead letters");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"cdc.jsonl | '**.note' | 4", "odd-logs.jsonl | log | 6"})
  void theSharedInputsAreMasked(String name, String path, int masks) throws IOException {
    Path file = Path.of("../shared/inputs", name);
    assumeTrue(Files.exists(file), "the inputs in ../shared are not there");

    Outcome outcome = tryOn(file, "writes: masked, texts: ['" + path + "']");

    assertThat(outcome.jsonLines()).hasSameSizeAs(Files.readAllLines(file));
    assertThat(outcome.ok()).doesNotContain("alice", "bob", "rol");
    assertThat(outcome.ok().split("\\[USER]", -1)).hasSize(masks + 1);
  }

  @Test
  void anUnknownPipelineIsAUsageError() throws IOException {
    Outcome outcome =
        tagstream(
            "pipeline",
            "try",
            "other",
            "--config",
            write("my.yaml", List.of("pipelines: {mine: {source: s}}")));

    assertThat(outcome.status()).isEqualTo(2);
    assertThat(outcome.err()).contains("the configuration has mine");
  }
}
