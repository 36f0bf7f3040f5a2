package io.tagstream.model.training;

import static io.tagstream.data.Samples.assertRefused;
import static io.tagstream.data.Samples.words;
import static io.tagstream.model.Models.checksum;
import static io.tagstream.model.Models.loaded;
import static io.tagstream.model.Models.saved;
import static io.tagstream.model.Models.trained;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.tagstream.data.Example;
import io.tagstream.data.Samples;
import io.tagstream.model.Models;
import io.tagstream.model.SyntheticTask;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class FrankWolfeSolverTest {
  private static final double L2 = 0.1;
  private static final String SETTINGS = "learner=subgradient l2=" + L2;

  private static FrankWolfeSolver.Progress fit(
      Model model, List<Example> examples, int passes, double share) {
    return FrankWolfeSolver.fit(model, examples, passes, share, estimate -> {});
  }

  /** From the scores that the model serves for every labelling. */
  private static double objective(Model model, List<Example> examples) {
    double[] sum = {0};
    model
        .parameters()
        .table
        .averaged()
        .forEach((key, label, weight) -> sum[0] += L2 * weight * weight / 2);
    for (Example example : examples) {
      Map<String, Double> scores = Models.scores(model, example.input());
      double worst =
          scores.entrySet().stream()
              .mapToDouble(rival -> rival.getValue() + cost(example, words(rival.getKey())))
              .max()
              .orElseThrow();
      sum[0] += (worst - scores.get(String.join(" ", example.names()))) / examples.size();
    }
    return sum[0];
  }

  private static long cost(Example example, List<String> found) {
    List<String> gold = example.names();
    return example.tags() == null
        ? IntStream.range(0, gold.size())
            .filter(item -> !gold.get(item).equals(found.get(item)))
            .count()
        : Stream.concat(gold.stream(), found.stream())
            .filter(tag -> gold.contains(tag) != found.contains(tag))
            .count();
  }

  @ParameterizedTest
  @EnumSource(names = {"THREADS", "TOPICS", "EITHER"})
  void itReportsTheTrueObjectiveAndAGapThatBoundsTheOptimum(SyntheticTask task) {
    List<Example> examples = task.examples(20, 1);
    Model early = trained(SETTINGS, examples);
    Model late = trained(SETTINGS, examples);
    FrankWolfeSolver.Progress rough = fit(early, examples, 2, 0);
    FrankWolfeSolver.Progress fine = fit(late, examples, 1000, 0.005);

    assertThat(rough.objective()).isCloseTo(objective(early, examples), within(1e-3));
    assertThat(fine.objective()).isCloseTo(objective(late, examples), within(1e-3));
    assertThat(fine.objective()).isBetween(rough.objective() - rough.gap(), rough.objective());
    assertThat(fine.gap()).isBetween(-1e-6, 0.005 * fine.objective());
    assertThat(rough.passes()).isEqualTo(2);
    assertThat(fine.passes()).isBetween(3, 999);
  }

  /**
   * Two one-word examples share no weight. Each needs a lead of 1, for which 1/2 and -1/2 is least.
   */
  @Test
  void itFindsAnOptimumThatIsKnown() {
    List<Example> examples = List.of(Samples.tagged("a", "yes"), Samples.tagged("b", "no"));
    Model model = trained(SETTINGS + " template=U:%x[0,0]", examples);

    assertThat(fit(model, examples, 10, 1e-6).objective()).isCloseTo(L2 / 2, within(1e-6));
    assertThat(Models.odds(model, examples.get(0).input())).isCloseTo(1, within(1e-6));
  }

  @Test
  void theStreamGoesOnFromItsResultWithHiddenStatesToo() throws IOException {
    List<Example> examples = SyntheticTask.GESTURES.examples(60, 1);
    Model model = trained("learner=subgradient " + SyntheticTask.GESTURES.settings, examples);
    fit(model, examples, 50, 0.01);
    assertThat(SyntheticTask.GESTURES.accuracy(model)).isEqualTo(1);
    Model resumed = loaded(saved(model));
    SyntheticTask.GESTURES.examples(20, 2).forEach(model::learn);
    SyntheticTask.GESTURES.examples(20, 2).forEach(resumed::learn);

    assertThat(checksum(resumed)).isEqualTo(checksum(model));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"learner=crf", "learner=subgradient loss=slack", "learner=subgradient l1=0.1"})
  void anotherObjectiveIsRefused(String settings) {
    assertRefused(() -> fit(trained(settings, List.of()), List.of(), 1, 0), "frank-wolfe");
  }
}
