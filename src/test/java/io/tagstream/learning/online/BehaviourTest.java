package io.tagstream.learning.online;

import static io.tagstream.data.Samples.numeric;
import static io.tagstream.data.Samples.tagged;
import static io.tagstream.data.Samples.words;
import static io.tagstream.model.Models.bestLabels;
import static io.tagstream.model.Models.odds;
import static io.tagstream.model.Models.scores;
import static io.tagstream.model.Models.trained;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.model.training.Model;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the learners are known to do over a stream. */
class BehaviourTest {
  private static final String WORDS_ONLY = " template=U:%x[0,0]|B";
  private static final Input COIN = Input.ofTokens(List.of("coin"));

  private static List<Example> repeated(int times, Example... examples) {
    return Collections.nCopies(times, List.of(examples)).stream().flatMap(List::stream).toList();
  }

  private static Example toss(String label, double weight) {
    return new Example(COIN, List.of(label), null, weight);
  }

  @Test
  void theHmmScoresByCountedProbabilities() {
    Model model =
        trained(
            "learner=hmm" + WORDS_ONLY,
            repeated(
                500,
                tagged("fish swim", "N V"),
                tagged("cats fish", "N V"),
                tagged("fish cats", "V N"),
                tagged("cats fish fish", "N V N")));
    Map<String, Double> scores = scores(model, Input.ofTokens(words("fish fish")));
    // The start, its word, the step, its word.
    assertThat(Math.exp(scores.get("N V")))
        .isCloseTo(3. / 4 * 2 / 5 * 1 * 3 / 4, withinPercentage(1));
    assertThat(Math.exp(scores.get("V N")))
        .isCloseTo(1. / 4 * 3 / 4 * 1 * 2 / 5, withinPercentage(1));
    assertThat(Math.exp(scores.get("N N"))).isBetween(1e-9, 1e-3);
  }

  @Test
  void theHmmOnOneItemIsMultinomialNaiveBayes() {
    Example spam = new Example(numeric(Map.of("win", 3.0, "hello", 1.0)), List.of("yes"));
    Example ham = new Example(numeric(Map.of("win", 1.0, "hello", 4.0)), List.of("no"));
    Model model = trained("learner=hmm template=B", repeated(500, spam, ham, ham));
    double expected =
        (1. / 3 * Math.pow(3. / 4, 2) * 1 / 4) / (2. / 3 * Math.pow(1. / 5, 2) * 4 / 5);
    assertThat(Math.exp(odds(model, numeric(Map.of("win", 2.0, "hello", 1.0, "unseen", 5.0)))))
        .isCloseTo(expected, withinPercentage(1));
  }

  @Test
  void labelBiasFoolsTheMemmAndNotTheCrf() {
    Example rib = tagged("r i b", "r1 i b");
    List<Example> examples =
        repeated(100, rib, rib, rib, rib, rib, rib, tagged("r o b", "r2 o b"), rib);
    Model memm = trained("learner=memm" + WORDS_ONLY, examples);
    Model crf = trained("learner=crf margin=0" + WORDS_ONLY, examples);
    assertThat(bestLabels(memm, "r i b")).isEqualTo("r1 i b");
    assertThat(bestLabels(memm, "r o b")).startsWith("r1");
    assertThat(bestLabels(crf, "r i b")).isEqualTo("r1 i b");
    assertThat(bestLabels(crf, "r o b")).isEqualTo("r2 o b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"crf margin=0 replay=0", "memm", "hmm"})
  void anExampleCountsByItsWeight(String learner) {
    Model model =
        trained("learner=" + learner + WORDS_ONLY, repeated(1000, toss("yes", 3), toss("no", 1)));
    assertThat(odds(model, COIN)).isCloseTo(Math.log(3), within(0.1));
  }

  /** The two gradients cancel halfway between the two costs. */
  @ParameterizedTest
  @CsvSource({"1, 1, 0", "3, 1, 1", "0, 2, -1"})
  void costsTipAnEvenChoiceAwayFromTheDearerMistake(int miss, int falseAlarm, double expected) {
    String costs = " costs=yes,no," + miss + "|no,yes," + falseAlarm;
    Model model =
        trained(
            "learner=crf margin=1 replay=0" + WORDS_ONLY + costs,
            repeated(500, toss("no", 1), toss("yes", 1)));
    assertThat(odds(model, COIN)).isCloseTo(expected, within(0.1));
  }

  @Test
  void l2Shrinks() {
    List<Example> examples = repeated(300, tagged("coin", "yes"), tagged("die", "no"));
    List<Double> odds =
        Stream.of("1", "0.1", "0")
            .map(l2 -> odds(trained("learner=crf vectors=none l2=" + l2, examples), COIN))
            .toList();
    assertThat(odds).isSorted().doesNotHaveDuplicates().allMatch(value -> value > 0);
  }

  @Test
  void l1FindsThirtyRelevantFeaturesAmongSeventyOthers() {
    Random random = new Random(1);
    List<Example> examples = new ArrayList<>();
    while (examples.size() < 4000) {
      Map<String, Double> features = new HashMap<>();
      double evidence = random.nextGaussian();
      for (int i = 0; i < 100; i++) {
        double value = random.nextBoolean() ? 1 : -1;
        features.put("f" + i, value);
        evidence += i < 30 ? value : 0;
      }
      examples.add(new Example(numeric(features), List.of(evidence > 0 ? "yes" : "no")));
    }
    String settings = "learner=crf margin=0 replay=0 step=0.1 scaling=none l1=";
    List<Double> sparse = featureWeights(trained(settings + "0.015", examples));
    List<Double> dense = featureWeights(trained(settings + "0", examples));
    assertThat(sparse.subList(0, 30)).allMatch(weight -> weight > 0.1);
    assertThat(sparse.subList(30, 100)).allMatch(weight -> Math.abs(weight) < 0.02);
    assertThat(dense.subList(30, 100))
        .filteredOn(weight -> Math.abs(weight) > 0.02)
        .hasSizeGreaterThan(35);
  }

  private static List<Double> featureWeights(Model model) {
    double bias = odds(model, numeric(Map.of()));
    return IntStream.range(0, 100)
        .mapToObj(i -> odds(model, numeric(Map.of("f" + i, 1.0))) - bias)
        .toList();
  }
}
