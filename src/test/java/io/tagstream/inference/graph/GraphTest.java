package io.tagstream.inference.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.tagstream.inference.ChainProblem;
import io.tagstream.inference.Labellings;
import io.tagstream.inference.Links;
import io.tagstream.inference.Posterior;
import io.tagstream.inference.StructureProblem;
import io.tagstream.inference.tagset.TagPairs;
import io.tagstream.math.VectorMath;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every inference method against enumeration. */
class GraphTest {
  private static final GraphInference BP = GraphInference.beliefPropagation(50, 0.3f);
  private static final GraphInference MEAN_FIELD = GraphInference.meanField(50);
  private static final GraphInference GIBBS = GraphInference.gibbs(4000, 1);

  private final Random random = new Random(1);

  private static void assertProbabilities(
      StructureProblem puzzle, Posterior posterior, double tolerance) {
    ToDoubleFunction<Predicate<int[]>> truth =
        ChainProblem.distribution(puzzle.paths, puzzle::score);
    int states = puzzle.states();
    for (int cell = 0; cell < puzzle.size() * states; cell++) {
      int item = cell / states;
      int state = cell % states;
      assertThat(posterior.probability(item, state))
          .isCloseTo(truth.applyAsDouble(path -> path[item] == state), within(tolerance));
    }
    puzzle.links.forEach(
        (link, edge) -> {
          for (int pair = 0; pair < states * states; pair++) {
            int first = pair / states;
            int second = pair % states;
            assertThat(posterior.probability(link, first, second))
                .isCloseTo(
                    truth.applyAsDouble(
                        path -> path[edge.from()] == first && path[edge.to()] == second),
                    within(tolerance));
          }
        });
    assertThat(posterior.logPartition())
        .isCloseTo(ChainProblem.logSum(puzzle.paths, puzzle::score), within(10 * tolerance));
  }

  /** The best labellings that differ in their labels, each by its best hidden states. */
  private static void assertRanks(StructureProblem puzzle, Labellings labellings) {
    Map<List<Integer>, Double> byLabels = new HashMap<>();
    puzzle.paths.forEach(
        path -> byLabels.merge(puzzle.visible(path), puzzle.score(path), Math::max));
    List<Double> expected =
        byLabels.values().stream().sorted(Comparator.reverseOrder()).limit(20).toList();
    List<int[]> found = labellings.best(20);
    assertThat(found.stream().map(puzzle::visible)).doesNotHaveDuplicates().hasSameSizeAs(expected);
    for (int rank = 0; rank < found.size(); rank++) {
      assertThat(labellings.score(found.get(rank))).isCloseTo(expected.get(rank), within(1e-3));
    }
  }

  private static void assertExact(StructureProblem puzzle, GraphInference inference) {
    Labellings labellings = puzzle.labellings(inference);
    assertThat(labellings.isExact()).isTrue();
    assertThat(puzzle.score(labellings.best())).isCloseTo(puzzle.bestScore(), within(1e-4));
    assertProbabilities(puzzle, labellings.posterior(), 1e-4);
    assertRanks(puzzle, labellings);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 1, 8, 128})
  void beliefPropagationIsExactOnForestsAtAnyScale(double scale) {
    for (int size = 1; size <= 12; size++) {
      assertExact(StructureProblem.graph(1 + size % 5, 3, 1, 0, scale, random), BP);
    }
    assertExact(StructureProblem.graph(2, 17, 1, 0, scale, random), BP);
  }

  @Test
  void hiddenStatesAreExactOnChainsAndForests() {
    for (int size = 1; size <= 5; size++) {
      assertExact(StructureProblem.chain(size, 2, 2, 1, random), BP);
      assertExact(StructureProblem.graph(size, 2, 2, 0, 1, random), BP);
    }
  }

  @Test
  void fewTagsAreExactUnderAnyMethodAndManyOverATree() {
    for (GraphInference inference : List.of(BP, MEAN_FIELD, GIBBS)) {
      assertExact(StructureProblem.tags(TagPairs.all(5), 2, random), inference);
    }
    assertExact(
        StructureProblem.tags(
            TagPairs.forest(11, new int[] {-1, 0, 0, 5, 3, 1, 2, 2, 9, 0}), 2, random),
        BP);
    assertThat(StructureProblem.tags(TagPairs.all(11), 1, random).labellings(BP).isExact())
        .isFalse();
  }

  @Test
  void aSecondEdgeBetweenTwoItemsIsACycle() {
    assertThat(new Links(2, new int[] {0, 1}, new int[] {1, 0}).isForest()).isFalse();
    assertThat(new Links(2, new int[] {0, 0}, new int[] {1, 1}).isForest()).isFalse();
  }

  @Test
  void meanFieldIsExactWithoutEdges() {
    assertExact(StructureProblem.graph(1, 4, 1, 0, 2, random), MEAN_FIELD);
  }

  static Stream<Arguments> approximations() {
    // Mean field keeps one mode, so it ends in a local optimum more often.
    return Stream.of(
        arguments(BP, 0.04, 17), arguments(MEAN_FIELD, 0.12, 14), arguments(GIBBS, 0.04, 17));
  }

  @ParameterizedTest
  @MethodSource("approximations")
  void onCyclesEachMethodComesCloseAndSaysThatItIsNotExact(
      GraphInference inference, double tolerance, int leastOptimal) {
    int optimal = 0;
    for (int round = 0; round < 20; round++) {
      StructureProblem puzzle = StructureProblem.graph(5, 3, 1, 2, 0.5, random);
      Labellings labellings = puzzle.labellings(inference);
      assertThat(labellings.isExact()).isFalse();
      assertProbabilities(puzzle, labellings.posterior(), tolerance);
      assertThat(labellings.best()).isEqualTo(puzzle.labellings(inference).best());
      assertNoSingleChangeIsBetter(puzzle, labellings.best());
      optimal += puzzle.score(labellings.best()) > puzzle.bestScore() - 1e-4 ? 1 : 0;
    }
    assertThat(optimal).isGreaterThanOrEqualTo(leastOptimal);
  }

  private static void assertNoSingleChangeIsBetter(StructureProblem puzzle, int[] found) {
    for (int[] path : puzzle.paths) {
      if (IntStream.range(0, path.length).filter(item -> path[item] != found[item]).count() == 1) {
        assertThat(puzzle.score(path)).isLessThan(puzzle.score(found) + 1e-4);
      }
    }
  }

  @Test
  void meanFieldRestsWhereEachItemFitsTheMeanOfTheOthers() {
    StructureProblem puzzle = StructureProblem.graph(4, 3, 1, 2, 2, random);
    Posterior posterior = puzzle.labellings(MEAN_FIELD).posterior();
    for (int item = 0; item < 4; item++) {
      double[] means = new double[3];
      for (int[] path : puzzle.paths) {
        double others = 1;
        for (int other = 0; other < 4; other++) {
          others *= other == item ? 1 : posterior.probability(other, path[other]);
        }
        means[path[item]] += others * puzzle.score(path);
      }
      double total = Arrays.stream(means).map(Math::exp).sum();
      for (int label = 0; label < 3; label++) {
        assertThat(posterior.probability(item, label))
            .isCloseTo(Math.exp(means[label]) / total, within(0.005));
      }
    }
  }

  @ParameterizedTest
  @MethodSource("approximations")
  void whatIsRuledOutStaysOut(GraphInference inference) {
    float[] onlySecond = new float[VectorMath.BLOCK];
    onlySecond[0] = Float.NEGATIVE_INFINITY;
    onlySecond[2] = Float.NEGATIVE_INFINITY;
    Labellings pinned =
        StructureProblem.graph(4, 3, 1, 2, 8, random)
            .labellings(inference)
            .plus(item -> item == 2 ? onlySecond : new float[VectorMath.BLOCK], 1);
    Posterior posterior = pinned.posterior();

    assertThat(posterior.probability(2, 1)).isCloseTo(1, within(1e-6));
    assertThat(posterior.logPartition()).isFinite();
    assertThat(pinned.best(100)).hasSize(27).allMatch(path -> path[2] == 1);
    assertThat(List.of(posterior.decode(), posterior.sample(random)))
        .allMatch(path -> path[2] == 1);
  }

  @Test
  void samplesComeAsOftenAsTheyAreProbable() {
    StructureProblem tree = StructureProblem.graph(3, 2, 1, 0, 1, random);
    for (StructureProblem puzzle :
        List.of(tree, StructureProblem.tags(TagPairs.all(3), 1, random))) {
      for (GraphInference inference : List.of(BP, GIBBS)) {
        Posterior posterior = puzzle.labellings(inference).posterior();
        List<int[]> drawn = Stream.generate(() -> posterior.sample(random)).limit(4000).toList();
        double total = ChainProblem.logSum(puzzle.paths, puzzle::score);
        for (int[] path : puzzle.paths) {
          assertThat(drawn.stream().filter(sample -> Arrays.equals(sample, path)).count() / 4000.0)
              .isCloseTo(Math.exp(puzzle.score(path) - total), within(0.04));
        }
      }
    }
  }

  @Test
  void theQuickLogarithmIsCloseOverAllFloats() {
    for (float value = Float.MIN_NORMAL; value < Float.MAX_VALUE / 2; value *= 1.037f) {
      assertThat((double) VectorMath.log(value))
          .isCloseTo(Math.log(value), within(2e-7 * Math.max(1, Math.abs(Math.log(value)))));
    }
  }
}
