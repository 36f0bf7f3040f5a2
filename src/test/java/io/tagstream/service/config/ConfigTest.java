package io.tagstream.service.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tagstream.data.Refusal;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.streams.common.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigTest {
  @TempDir private Path dir;

  private Config load(String yaml) throws IOException {
    return new Config().load(Files.writeString(dir.resolve("my.yaml"), yaml));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "# nothing\n", "---\n", "prefix:\n", "\uFEFFrole: all\r\n"})
  void aFileMayBeEmptyOrRepeatADefault(String yaml) throws IOException {
    assertThat(load(yaml).topic(Topic.DEAD_LETTERS)).isEqualTo("tagstream.dead-letters");
  }

  @Test
  void namesDeriveFromThePrefixUnlessSet() throws IOException {
    Config config = load("prefix: no\ntopics:\n  examples: 007\n");

    assertThat(config.topic(Topic.REQUESTS)).isEqualTo("no.requests");
    assertThat(config.topic(Topic.EXAMPLES)).isEqualTo("007");
    assertThat(config.applicationId(Role.LEARNER)).isEqualTo("no.learner");
  }

  @Test
  void labelsMayBeAList() throws IOException {
    Config config = load("labels: [NOUN, ',', no]\nmodels:\n  a:\n    labels:\n      - CITY\n");

    assertThat(config.givenModelSettings("any")).isEqualTo(Map.of("labels", "\\,,NOUN,no"));
    assertThat(config.givenModelSettings("a")).isEqualTo(Map.of("labels", "CITY"));
  }

  @Test
  void pathsAreRelativeToTheFile() throws IOException {
    Files.writeString(dir.resolve("words.template"), "U:%x[0,0]\r\n");

    Config config = load("data-dir: data\ntemplate: words.template\n");

    assertThat(config.text("data-dir")).isEqualTo(dir.resolve("data").toString());
    assertThat(config.givenModelSettings("any")).isEqualTo(Map.of("template", "U:%x[0,0]"));
  }

  @Test
  void aModelsOwnSettingsOverrideTheCommonOnes() throws IOException {
    Files.writeString(dir.resolve("cities.txt"), "Oslo\n");

    Config config =
        load(
            """
            step: 0.5
            seed: 7
            models:
              en.v2:
                step: 0.25
                lexicons:
                  cities: cities.txt
            """);

    assertThat(config.givenModelSettings("en.v2"))
        .isEqualTo(Map.of("step", "0.25", "seed", "7", "lexicons.cities", "Oslo"));
    assertThat(config.givenModelSettings("en")).isEqualTo(Map.of("step", "0.5", "seed", "7"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          lerner: crf                     | the nearest is 'learner'
          prefx: a                        | the nearest is 'prefix'
          models: {a: {prefix: b}}        | unknown setting 'prefix'
          models: {a b: {step: 1}}        | bad model name 'a b'
          threads: 0                      | setting threads must be a whole number from 1
          role: both                      | one of all, learner, tagger
          prefix: a/b                     | setting prefix must be
          bootstrap-servers: kafka        | a list of host:port
          role: all;role: all             | line 2: role is set twice
          role: all;prefix: [a, b]        | line 2: prefix takes one value
          just words                      | line 1: expected settings
          role: all;---;role: all         | a second document
          role: all;prefix: 'a            | not valid YAML
          data-dir: "a\\0b"               | is no valid path
          """)
  void aMistakeIsRefusedInOneLineThatNamesTheFile(String yaml, String cause) {
    assertThatThrownBy(() -> load(yaml.replace(';', '\n')))
        .isInstanceOf(Refusal.class)
        .hasMessageStartingWith(dir.resolve("my.yaml") + ": ")
        .hasMessageContaining(cause)
        .hasMessageNotContaining("\n");
  }

  @Test
  void settingsThatClashAreRefusedBeforeAnyModelNeedsThem() throws IOException {
    Config config = load("margin: 3\nmodels: {logs: {learner: perceptron}}");

    assertThatThrownBy(config::modelSettings).hasMessageContainingAll("model logs", "margin=0");
  }

  @Test
  void theDefaultFileShowsEverySettingAndChangesNone() throws IOException {
    Path file = Path.of("topology/default.yaml");
    Config config = new Config().load(file);
    String text = Files.readString(file).replace('\n', ' ');

    assertThat(config.modelSettings().apply("any").values())
        .isEqualTo(ModelSettings.of(Map.of()).values());
    assertThat(ProcessSettings.names())
        .allSatisfy(name -> assertThat(config.text(name)).isEqualTo(new Config().text(name)));
    assertThat(List.of(ProcessSettings.names(), ModelSettings.names()))
        .flatMap(names -> names)
        .allSatisfy(name -> assertThat(text).contains(" " + name.split("\\.")[0] + ":"));
  }

  @Test
  void theFileOfSeveralModelsGivesEachItsOwnSettings() throws IOException {
    Function<String, ModelSettings> settings =
        new Config().load(Path.of("topology/several-models.yaml")).modelSettings();

    assertThat(settings.apply("commands").values()).containsEntry("replay", "3");
    assertThat(settings.apply("logs").values()).containsEntry("learner", "perceptron");
    assertThat(settings.apply("chunks").values().get("template")).contains("%x[0,1]");
    assertThat(settings.apply("other").values()).containsEntry("learner", "crf");
  }
}
