package io.tagstream.model;

import static io.tagstream.data.Samples.assertRefused;
import static io.tagstream.data.Samples.tagged;
import static io.tagstream.data.Samples.words;
import static io.tagstream.model.Models.bestLabels;
import static io.tagstream.model.Models.trained;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.data.Request;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.model.training.Model;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Labels, lists and texts as they come from more than one place. */
class MixedSourcesTest {
  @ParameterizedTest
  @ValueSource(strings = {"crf", "perceptron", "subgradient", "passive-aggressive", "direct-loss"})
  void twoSourcesThatEachCoverOneTypeTeachBothAndTheOutside(String learner) {
    Input input = Input.ofTokens(words("ann met us in oslo today"));
    List<Example> examples = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      examples.add(new Example(input, words("B-PER O O O O O"), List.of("PER"), 1));
      examples.add(new Example(input, words("O O O O B-LOC O"), List.of("LOC"), 1));
    }
    assertThat(bestLabels(trained("learner=" + learner, examples), "ann met us in oslo today"))
        .isEqualTo("B-PER O O O B-LOC O");
  }

  @Test
  void coversTakesTypesAndNotLabels() {
    assertRefused(
        () -> new Example(Input.ofText("a"), words("O"), List.of("B-PER"), 1), "covers", "'PER'");
  }

  @Test
  void aClassifierTakesRawTextWholeUntilItLearnsASequence() {
    Model model =
        trained(
            "",
            List.of(
                new Example(Input.ofTokens(List.of("play some jazz")), words("e-mail")),
                new Example(Input.ofTokens(List.of("will it rain in Oslo")), words("weather"))));
    Request request = new Request(Input.ofText("will it rain today"));
    assertThat(model.predictor().predict(request).labels()).containsExactly("weather");
    assertThat(model.predictor().predict(new Request(Input.ofText("play jazz"))).spans()).isEmpty();
    model.learn(tagged("a b", "weather weather"));
    assertThat(model.predictor().predict(request).labels()).hasSize(4);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Washington, D.C.",
        "\"Washington, D.C.\",",
        "Washington, D.C.;;",
        "Washington, D.C.\t700000"
      })
  void aWordListMatchesHoweverASpreadsheetSavedIt(String entry) {
    Model model =
        new Model(ModelSettings.of(Map.of("template", "B", "lexicons.city", entry + "\nRome")));
    for (int i = 0; i < 20; i++) {
      model.learn(tagged("go to Rome now", "O O B-LOC O"));
      model.learn(tagged("Washington , D.C. it is", "B-LOC I-LOC I-LOC O O"));
      model.learn(tagged("we say no to it", "O O O O O"));
    }
    assertThat(bestLabels(model, "a b Washington , D.C. c")).isEqualTo("O O B-LOC I-LOC I-LOC O");
  }

  @Test
  void settingsThatWouldDoNothingAreRefused() {
    assertRefused(
        () -> ModelSettings.of(Map.of("learner", "direct-loss", "margin", "0")), "margin=0");
    assertRefused(
        () -> ModelSettings.of(Map.of("learner", "perceptron", "costs", "a b 2")), "costs");
  }
}
