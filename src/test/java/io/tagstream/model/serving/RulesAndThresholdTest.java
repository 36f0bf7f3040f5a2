package io.tagstream.model.serving;

import static io.tagstream.data.Samples.assertRefused;
import static io.tagstream.model.Models.checksum;
import static io.tagstream.model.Models.loaded;
import static io.tagstream.model.Models.marked;
import static io.tagstream.model.Models.saved;
import static io.tagstream.model.Models.snips;
import static io.tagstream.model.Models.spans;
import static io.tagstream.model.Models.trained;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.data.Prediction;
import io.tagstream.data.Request;
import io.tagstream.data.Samples;
import io.tagstream.model.Models;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.model.training.Model;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RulesAndThresholdTest {
  private static final String RULES =
      """
      - {label: ORDER, pattern: 'ORD-\\d+'}
      - {label: CITY, words: [Oslo, Paris, Nice, Bath, Reading, Split, Mobile], strength: hint}
      """;

  private static Model withRules(List<Example> examples) {
    Model model = new Model(ModelSettings.of(Map.of("rules", RULES)));
    examples.forEach(model::learn);
    return model;
  }

  private static Request at(Input input, double threshold) {
    return new Request(input, List.of(), 0, false, false, false, 0, 0, threshold);
  }

  @Test
  void rulesAnswerBeforeTheFirstExample() {
    Input input = Input.ofText("ship ORD-1 to oslo");
    Predictor predictor = withRules(List.of()).predictor();
    Prediction prediction = predictor.predict(Models.detailed(input));
    assertThat(spans(prediction)).containsExactly("!ORDER=ORD-1", "!CITY=oslo");
    assertThat(prediction.labels())
        .containsExactly("O", "B-ORDER", "I-ORDER", "I-ORDER", "O", "B-CITY")
        .isEqualTo(predictor.labels(input))
        .isEqualTo(prediction.alternatives().get(0).labels());
    assertThat(prediction.marginals().get(1)).isEqualTo(Map.of("B-ORDER", 1.0));
    assertThat(prediction.explanations().get(5).reasons().get(0).feature())
        .isEqualTo("rule: word list");
    assertThat(predictor.predict(at(input, 0.1)).labels()).isEqualTo(prediction.labels());
  }

  @Test
  void aRuleThatAlwaysHoldsCutsThroughTheModelsSpan() {
    Model model =
        withRules(
            Collections.nCopies(5, marked("re big ORD-7 issue now", "TOPIC", "big ORD-7 issue")));
    Prediction prediction =
        model.predictor().predict(new Request(Input.ofText("re big ORD-7 issue now")));
    assertThat(spans(prediction)).containsExactly("TOPIC=big", "!ORDER=ORD-7", "TOPIC=issue");
    assertThat(prediction.labels())
        .containsExactly("O", "B-TOPIC", "B-ORDER", "I-ORDER", "I-ORDER", "B-TOPIC", "O");
  }

  @Test
  void anExampleThatLooksLikeAClassLeavesTheRulesOn() {
    assertThat(spans(withRules(List.of(Samples.tagged("disk-full/retry", "O"))), "ship ORD-1 now"))
        .containsExactly("!ORDER=ORD-1");
  }

  @Test
  void anOverruledHintMakesWayForOneThatItOverlapped() {
    Model model =
        new Model(
            ModelSettings.of(
                Map.of(
                    "rules",
                    "[{label: A, words: [id 77], strength: hint}, {label: B, words: ['77'], strength: hint}]")));
    model.learn(marked("see id 77", "B", "77"));
    assertThat(spans(model, "see id 77")).containsExactly("!B=77");
  }

  @Test
  void aMatchIsWrittenInTheModelsScheme() {
    Model model = withRules(List.of(Samples.tagged("a b c d", "O B-x L-x U-y")));
    assertThat(Models.bestLabels(model, "a Oslo ORD-1")).endsWith("U-CITY U-ORDER");
  }

  @Test
  void aHintOutlastsExamplesThatDoNotSpeakOfIt() {
    assertThat(spans(withRules(Collections.nCopies(50, marked("go to bed"))), "go to Oslo"))
        .containsExactly("!CITY=Oslo");
  }

  @Test
  void anExampleOverrulesAHintForItsTextAndSeveralOverruleItAltogether() throws IOException {
    Model model = withRules(List.of(marked("have a nice day")));
    assertThat(spans(loaded(saved(model)), "a nice day in Oslo")).containsExactly("!CITY=Oslo");
    Stream.of("bath", "reading", "split", "mobile")
        .forEach(word -> model.learn(marked("have a " + word + " day")));
    assertThat(spans(model, "a nice day in Oslo")).isEmpty();
    assertThat(spans(model, "ORD-2")).containsExactly("!ORDER=ORD-2");
  }

  @Test
  void anExampleThatDoesNotCoverAHintsTypeLeavesItAlone() {
    Example partial = new Example(Input.ofText("to Oslo"), List.of("O", "O"), List.of("DATE"), 1);
    assertThat(spans(withRules(List.of(partial)), "to Oslo")).containsExactly("!CITY=Oslo");
  }

  @Test
  void aMatchIsAFeatureForOtherItems() {
    List<Example> examples =
        Stream.of("Oslo", "Paris", "Rome", "Lima")
            .map(
                city ->
                    Samples.tagged(
                        city + " now",
                        city.equals("Oslo") || city.equals("Paris") ? "B-CITY B-x" : "O O"))
            .toList();
    Prediction prediction =
        withRules(examples).predictor().predict(Models.detailed(Input.ofText("Split now")));
    assertThat(prediction.explanations().get(1).reasons())
        .anyMatch(reason -> reason.feature().equals("rule[-1]=B-CITY"));
  }

  @Test
  void changedRulesHoldAtOnceAndChangeTheChecksum() {
    Model model = withRules(List.of(marked("go to bed")));
    String before = checksum(model);
    Model changed = model.withSettings(Map.of("rules", "- {label: PLACE, words: [bed]}"));
    assertThat(spans(changed, "go to bed in Oslo")).containsExactly("!PLACE=bed");
    assertThat(checksum(changed)).isNotEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.02, 0.2, 0.5, 0.9})
  void aThresholdPutsInSpansJustTheItemsWhoseMarginalsReachIt(double threshold) {
    Predictor predictor = trained("", snips(0, 30)).predictor();
    int changed = 0;
    for (Example example : snips(100, 200)) {
      Prediction plain = predictor.predict(Models.detailed(example.input()));
      Prediction cut = predictor.predict(at(example.input(), threshold));
      for (int item = 0; item < example.input().size(); item++) {
        assertThat(!cut.labels().get(item).equals("O"))
            .isEqualTo(1 - plain.marginals().get(item).get("O") >= threshold);
      }
      changed += cut.labels().equals(plain.labels()) ? 0 : 1;
    }
    assertThat(changed).isPositive();
  }

  @Test
  void amongTheLabellingsThatAgreeWithTheThresholdTheBestIsChosen() {
    Model model =
        trained(
            "",
            List.of(
                Samples.tagged("to New York", "O B-x I-x"),
                Samples.tagged("ask Ann Lee", "O B-y I-y")));
    Input input = Input.ofTokens(List.of("to", "see", "Ann", "York"));
    Prediction cut = model.predictor().predict(at(input, 0.05));
    String shape = String.join(" ", cut.labels()).replaceAll("[BI]-.", "#");
    assertThat(cut.score())
        .isCloseTo(
            Models.scores(model, input).entrySet().stream()
                .filter(path -> path.getKey().replaceAll("[BI]-.", "#").equals(shape))
                .mapToDouble(Map.Entry::getValue)
                .max()
                .orElseThrow(),
            within(1e-4));
  }

  @Test
  void aThresholdAppliesToEachTagOfASet() {
    Predictor predictor =
        trained(
                "",
                List.of(
                    Example.tagged(Input.ofText("red"), List.of("a")),
                    Example.tagged(Input.ofText("blue"), List.of("b"))))
            .predictor();
    assertThat(predictor.predict(at(Input.ofText("red"), 0)).tags()).containsExactly("a", "b");
    assertThat(predictor.predict(at(Input.ofText("red"), 1)).tags()).isEmpty();
  }

  @Test
  void aThresholdIsRefusedWhereItMeansNothing() {
    Input input = Input.ofText("a b");
    assertRefused(
        () ->
            trained("", List.of(Samples.tagged("a b", "DET NOUN")))
                .predictor()
                .predict(at(input, 0.5)),
        "mark no spans");
    assertRefused(() -> at(input, 50), "from 0 to 1");
    assertRefused(() -> at(input, Double.NaN), "from 0 to 1");
  }
}
