package io.tagstream.inference.chain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.tagstream.data.Example;
import io.tagstream.inference.ChainProblem;
import io.tagstream.inference.Labellings;
import io.tagstream.inference.Posterior;
import io.tagstream.learning.Target;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every kind of inference against enumeration. */
class ChainTest {
  static Stream<Arguments> problems() {
    Random random = new Random(1);
    Stream.Builder<Arguments> cases = Stream.builder();
    for (ChainProblem.Grammar grammar : ChainProblem.Grammar.values()) {
      for (boolean varying : new boolean[] {false, true}) {
        for (int scale : new int[] {1, 16, 1024}) {
          List<ChainProblem> problems =
              IntStream.rangeClosed(1, grammar == ChainProblem.Grammar.WIDE ? 2 : 4)
                  .mapToObj(size -> new ChainProblem(grammar, size, varying, scale, random))
                  .toList();
          String name = grammar + (varying ? ", varying" : ", constant") + ", scale " + scale;
          problems.forEach(
              problem -> cases.add(arguments(name + ", size " + problem.input.size(), problem)));
        }
      }
    }
    return cases.build();
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("problems")
  void viterbiAndNBestRankThePaths(String name, ChainProblem problem) {
    assertRanks(problem.chain(), problem.paths, problem::score);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("problems")
  void bothPosteriorsSumOverThePaths(String name, ChainProblem problem) {
    assertPosterior(problem.chain().posterior(), problem, problem.paths, problem::score);
    assertPosterior(
        new LogForwardBackward(problem.chain()), problem, problem.paths, problem::score);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("problems")
  void scalingAndPinningGiveAnotherChain(String name, ChainProblem problem) {
    int item = problem.input.size() / 2;
    int pin = ChainProblem.best(problem.paths, path -> -problem.score(path))[item];
    List<String> pins = Arrays.asList(new String[problem.input.size()]);
    pins.set(item, problem.labels.name(pin));
    Labellings pinned =
        Target.ofItems(new Example(problem.input, pins), problem.labels, 1, new float[0][])
            .restrict(problem.chain())
            .times(0.5f);
    List<int[]> agreeing = problem.paths.stream().filter(path -> path[item] == pin).toList();
    assertRanks(pinned, agreeing, path -> problem.score(path) / 2);
    assertPosterior(pinned.posterior(), problem, agreeing, path -> problem.score(path) / 2);
  }

  @ParameterizedTest
  @CsvSource({"FREE, false", "IOB2, true", "BIOES, false"})
  void samplesComeAsOftenAsTheyAreProbable(ChainProblem.Grammar grammar, boolean varying) {
    Random random = new Random(2);
    ChainProblem problem = new ChainProblem(grammar, 3, varying, 1, random);
    Posterior posterior = problem.chain().posterior();
    int draws = 20_000;
    Map<String, Long> seen =
        Stream.generate(() -> posterior.sample(random))
            .limit(draws)
            .collect(Collectors.groupingBy(Arrays::toString, Collectors.counting()));
    double total = ChainProblem.logSum(problem.paths, problem::score);
    for (int[] path : problem.paths) {
      double expected = draws * Math.exp(problem.score(path) - total);
      assertThat((double) seen.getOrDefault(Arrays.toString(path), 0L))
          .isCloseTo(expected, within(2 + 4 * Math.sqrt(expected)));
    }
    assertThat(seen.keySet()).isSubsetOf(problem.paths.stream().map(Arrays::toString).toList());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLocalSoftmaxScoresPathsByTheirChoices(boolean varying) {
    ChainProblem problem =
        new ChainProblem(ChainProblem.Grammar.FREE, 4, varying, 2, new Random(3));
    Labellings local = new LocalSoftmax(problem.chain()).normalised();
    for (int[] path : problem.paths) {
      assertThat(local.score(path)).isCloseTo(problem.localScore(path), within(1e-4));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"IOB1", "IOB2", "BIOES"})
  void theRulesOfASchemeAreFoundFromItsSequences(ChainProblem.Grammar grammar) {
    ChainProblem problem = new ChainProblem(grammar, 4, false, 1, new Random(4));
    SchemeDetector scheme = new SchemeDetector();
    problem.paths.forEach(path -> scheme.observe(path, problem.labels));
    assertThat(scheme.satisfied()).isEqualTo(grammar.rules);
  }

  @Test
  void tiesGoToTheEarlierLabel() {
    assertThat(
            new ChainProblem(ChainProblem.Grammar.FREE, 3, false, 0, new Random(5)).chain().best())
        .containsExactly(0, 0, 0);
  }

  private static void assertRanks(
      Labellings actual, List<int[]> paths, ToDoubleFunction<int[]> score) {
    List<Double> ranked =
        paths.stream().map(score::applyAsDouble).sorted(Comparator.reverseOrder()).toList();
    assertThat(actual.score(actual.best())).isEqualTo(ranked.get(0));
    for (int count : new int[] {1, 2, 7, paths.size() + 5}) {
      List<int[]> found = actual.best(count);
      assertThat(found.stream().map(score::applyAsDouble).toList())
          .isEqualTo(ranked.subList(0, Math.min(count, ranked.size())));
      assertThat(found.stream().map(Arrays::toString).distinct().count()).isEqualTo(found.size());
    }
  }

  private static void assertPosterior(
      Posterior actual, ChainProblem problem, List<int[]> paths, ToDoubleFunction<int[]> score) {
    int size = problem.input.size();
    int labels = problem.labels.size();
    double total = ChainProblem.logSum(paths, score);
    double[][] singles = new double[size][labels];
    double[][][] pairs = new double[size][labels][labels];
    for (int[] path : paths) {
      double probability = Math.exp(score.applyAsDouble(path) - total);
      for (int item = 0; item < size; item++) {
        singles[item][path[item]] += probability;
        pairs[item][item == 0 ? 0 : path[item - 1]][path[item]] += probability;
      }
    }
    assertThat(actual.logPartition()).isCloseTo(total, within(1e-4));
    for (int item = 0; item < size; item++) {
      int at = item;
      assertRow(label -> actual.probability(at, label), singles[item]);
      for (int previous = 0; item > 0 && previous < labels; previous++) {
        int from = previous;
        assertRow(label -> actual.probability(at, from, label), pairs[item][previous]);
      }
    }
    ToDoubleFunction<int[]> correct =
        path -> IntStream.range(0, size).mapToDouble(item -> singles[item][path[item]]).sum();
    int[] decoded = actual.decode();
    assertThat(paths).contains(decoded);
    assertThat(correct.applyAsDouble(decoded))
        .isCloseTo(correct.applyAsDouble(ChainProblem.best(paths, correct)), within(1e-4));
  }

  private static void assertRow(IntFunction<Double> actual, double[] expected) {
    assertThat(IntStream.range(0, expected.length).mapToDouble(actual::apply).toArray())
        .containsExactly(expected, within(2e-5));
  }
}
