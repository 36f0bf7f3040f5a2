package io.tagstream.model.training;

import static io.tagstream.model.Models.checksum;
import static io.tagstream.model.Models.loaded;
import static io.tagstream.model.Models.marked;
import static io.tagstream.model.Models.saved;
import static io.tagstream.model.Models.snips;
import static io.tagstream.model.Models.spans;
import static io.tagstream.model.Models.trained;
import static io.tagstream.model.Models.withUnlabelledSnips;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.data.Prediction;
import io.tagstream.data.Request;
import io.tagstream.data.Samples;
import io.tagstream.eval.Evaluation;
import io.tagstream.features.DenseBlock;
import io.tagstream.features.Features;
import io.tagstream.learning.GradientBuilder;
import io.tagstream.learning.SymmetryBreaker;
import io.tagstream.learning.TrainingStep;
import io.tagstream.learning.online.Crf;
import io.tagstream.math.Scratch;
import io.tagstream.model.Models;
import io.tagstream.model.VectorTables;
import io.tagstream.model.serving.Predictor;
import io.tagstream.model.serving.Replica;
import io.tagstream.model.settings.Algorithm;
import io.tagstream.vectors.WordIds;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What word vectors, unlabelled text and tied labels do for a model that has few examples. */
class WordVectorsTest {
  private static final List<Example> HELD_OUT = snips(600, 900);

  private static double f1(Model model) {
    Evaluation scores = new Evaluation();
    Predictor predictor = model.predictor();
    HELD_OUT.forEach(example -> scores.add(example, predictor.labels(example.input())));
    return scores.total().f1();
  }

  private static void count(Model model, List<Example> examples) {
    examples.forEach(example -> model.learnUnlabelled(WordIds.of(example.input())));
  }

  @Test
  void theEnglishTableIsFrozen() {
    assertThat(VectorTables.get("english", VectorTables.Source.NONE).digest())
        .isEqualTo("b6e83954c9d77a8b8e0de2712ffb4b3512712e19e315b0ff0e331e25bd12496c");
  }

  @ParameterizedTest
  @ValueSource(strings = {"session opened for carol on tty1", "login failed for carol"})
  void twoExamplesAreEnoughToFindAUser(String line) {
    Model model =
        trained(
            "",
            List.of(
                marked("session opened for alice", "USER", "alice"),
                marked("session closed for bob", "USER", "bob")));
    assertThat(spans(model, line)).containsExactly("USER=carol");
  }

  @ParameterizedTest
  @EnumSource(value = Algorithm.class, names = "HMM", mode = EnumSource.Mode.EXCLUDE)
  void everyLearnerThatTakesNumbersKnowsWordsThatItWasNeverTaught(Algorithm learner) {
    Model model = trained("learner=" + learner.title(), List.of());
    List<String> cities = Samples.words("london madrid tokyo berlin chicago");
    List<String> foods = Samples.words("bread cheese soup rice butter");
    for (int i = 0; i < 3 * cities.size(); i++) {
      model.learn(Samples.tagged("about " + cities.get(i % cities.size()), "O B-city"));
      model.learn(Samples.tagged("about " + foods.get(i % foods.size()), "O B-food"));
    }
    assertThat(Samples.words("paris boston vienna"))
        .allMatch(city -> Models.bestLabels(model, "about " + city).equals("O B-city"));
    assertThat(Samples.words("pasta beans yogurt"))
        .allMatch(food -> Models.bestLabels(model, "about " + food).equals("O B-food"));
  }

  @Test
  void classifiersAndTagSetsKnowWordsThatTheyWereNeverTaught() {
    Map<String, String> taught =
        new TreeMap<>(
            Map.of(
                "some bread",
                "food",
                "some cheese",
                "food",
                "some soup",
                "food",
                "some guitar",
                "music",
                "some piano",
                "music",
                "some drums",
                "music"));
    Model classifier = trained("", List.of());
    Model tagger = trained("", List.of());
    taught.forEach(
        (text, topic) -> {
          classifier.learn(new Example(Input.ofTokens(List.of(text)), List.of(topic)));
          tagger.learn(Example.tagged(Input.ofText(text), List.of(topic)));
        });
    Map.of(
            "some pasta",
            "food",
            "some violin",
            "music",
            "some salad",
            "food",
            "some trumpet",
            "music")
        .forEach(
            (text, topic) -> {
              assertThat(classifier.predictor().predict(new Request(Input.ofText(text))).labels())
                  .containsExactly(topic);
              assertThat(tagger.predictor().labels(Input.ofText(text))).containsExactly(topic);
            });
  }

  @Test
  void englishVectorsLeaveAnotherLanguageAlone() {
    List<Example> examples =
        List.of(
            marked("sesja otwarta dla alicji", "USER", "alicji"),
            marked("sesja zamknięta przez bogdana", "USER", "bogdana"));
    Input input = Input.ofText("błędne hasło dla karoliny");
    assertThat(Models.scores(trained("", examples), input))
        .isEqualTo(Models.scores(trained("vectors=none", examples), input));
  }

  @Test
  void unlabelledTextHelpsWhetherItComesBeforeTheExamplesOrAfter() {
    int all = io.tagstream.streams.Samples.SNIPS.size();
    Model late = trained("vectors=none", snips(0, 50));
    double without = f1(late);
    count(late, snips(0, all));
    assertThat(f1(withUnlabelledSnips("vectors=none", all, 50))).isGreaterThan(without + 0.03);
    assertThat(f1(late)).isGreaterThan(without + 0.03);
  }

  @Test
  void aNameThatTheUnlabelledTextLacksIsStillFound() {
    List<String> names = Samples.words("alice bob dave erin frank grace");
    List<Example> lines =
        IntStream.range(0, 400)
            .mapToObj(
                i ->
                    marked(
                        "login failed for " + names.get(i % 6) + " on tty" + i % 9,
                        "USER",
                        names.get(i % 6)))
            .toList();
    Model model = trained("", lines.subList(0, 30));
    count(model, lines);
    for (String name : Samples.words("zed carol jsmith")) {
      assertThat(spans(model, "login failed for " + name + " on tty1"))
          .containsExactly("USER=" + name);
    }
  }

  @Test
  void aSavedModelAndAReplicaKeepUpThroughUnlabelledText() throws IOException {
    Model model = withUnlabelledSnips("", 30, 5);
    Model reloaded = loaded(saved(model));
    Replica replica = new Replica(published(model, true), 1);
    for (int round = 1; round < 12; round++) {
      reloaded = loaded(saved(reloaded));
      for (Model each : List.of(model, reloaded)) {
        count(each, snips(70 * round, 70 * round + (round % 2 == 0 ? 140 : 1)));
        snips(round, round + round % 3).forEach(each::learn);
      }
      if (model.tracksChanges()) {
        replica.apply(published(model, false));
      } else {
        replica = new Replica(published(model, true), round);
      }
      assertThat(checksum(reloaded))
          .isEqualTo(checksum(model))
          .isEqualTo(replica.summary(true).value().checksum());
    }
    Request request = Models.detailed(HELD_OUT.get(0).input());
    assertThat(replica.predict(request).value()).isEqualTo(model.predictor().predict(request));
  }

  private static InputStream published(Model model, boolean base) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    model.publish(bytes, base);
    return new ByteArrayInputStream(bytes.toByteArray());
  }

  @Test
  void countsAndWeightsTogetherStayWithinTheBudget() {
    Model model = trained("memory=1", List.of());
    Random random = new Random(1);
    for (Example example : snips(0, 200)) {
      model.learnUnlabelled(random.ints(300, 1, 2_000).toArray());
      assertThat(model.bytesAtMost()).isLessThanOrEqualTo(1 << 20);
      model.learn(example);
      assertThat(model.bytesAtMost()).isLessThanOrEqualTo(1 << 20);
    }
  }

  @Test
  void anExplanationNamesTheVectors() {
    Model model =
        trained(
            "features=basic constraints=none tying=none",
            List.of(Samples.tagged("apple", "yes"), Samples.tagged("hammer", "no")));
    Input input = Input.ofTokens(List.of("banana"));
    List<Prediction.Reason> reasons =
        model.predictor().predict(Models.detailed(input)).explanations().get(0).reasons();
    assertThat(reasons.get(0).feature()).isEqualTo("word vector of 'banana'");
    assertThat(reasons.get(0).contribution()).isPositive();

    Prediction sentence =
        withUnlabelledSnips("", 900, 30)
            .predictor()
            .predict(Models.detailed(Input.ofText("play jazz on spotify")));
    assertThat(
            sentence.explanations().stream()
                .flatMap(item -> item.reasons().stream())
                .map(Prediction.Reason::feature))
        .contains("learned vector of 'play'", "word vectors of the whole input");
  }

  /** At zero weights, against finite differences. */
  @Test
  void theDenseGradientIsThatOfTheLogLoss() {
    Model model = withUnlabelledSnips("tying=none", 300, 3);
    Parameters parameters = model.parameters();
    StepFactory steps = new StepFactory(parameters);
    Example example = snips(1, 2).get(0);
    Features features = parameters.extract(example.input(), new Features());
    Map<Long, float[]> gradient = new HashMap<>();
    int labels = parameters.labels().size();
    TrainingStep.Context context =
        new TrainingStep.Context(
            steps.newGradientBuilder(GradientBuilder.Precision.FINE),
            (key, factor, deltas) ->
                IntStream.range(0, deltas.size())
                    .forEach(
                        i ->
                            gradient
                                    .computeIfAbsent(key, unused -> new float[labels])[
                                    deltas.labels()[i]] +=
                                factor * deltas.amounts()[i]),
            SymmetryBreaker.NONE);
    new Crf(0)
        .learn(
            steps.step(
                (key, value, scores, at) -> {},
                features,
                steps.target(example),
                new Scratch(),
                context));

    assertThat(features.blocks()).hasSize(7);
    for (DenseBlock block : features.blocks()) {
      for (int label = 0; label < labels; label++) {
        long row = block.kind().key(label + 1);
        int column = label;
        DoubleUnaryOperator loss =
            weight ->
                steps
                    .step(
                        (key, value, scores, at) ->
                            scores[at + column] += key == row ? (float) weight * value : 0,
                        features,
                        steps.target(example),
                        new Scratch(),
                        context)
                    .logLoss(0);
        assertThat((double) gradient.get(row)[label])
            .isCloseTo(
                (loss.applyAsDouble(-0.02) - loss.applyAsDouble(0.02)) / 0.04, within(0.005));
      }
    }
  }

  @Test
  void aWordSeenAtTheStartOfASpanIsEvidenceForItsType() {
    List<Example> examples =
        List.of(Samples.tagged("a b c", "O B-x I-x"), Samples.tagged("a d e", "O B-y I-y"));
    ToDoubleFunction<String> lead =
        tying -> {
          Model model =
              trained(
                  "vectors=none warm-up=0 replay=0 template=U0:%x[0,0] constraints=none tying="
                      + tying,
                  examples);
          Map<String, Double> scores = Models.scores(model, Input.ofTokens(List.of("d")));
          return scores.get("I-y") - scores.get("I-x");
        };
    assertThat(lead.applyAsDouble("auto")).isGreaterThan(lead.applyAsDouble("none") + 0.1);
  }
}
