package io.tagstream.model;

import static io.tagstream.data.Samples.assertRefused;
import static io.tagstream.data.Samples.numeric;
import static io.tagstream.model.Models.odds;
import static io.tagstream.model.Models.trained;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.model.serving.Predictor;
import io.tagstream.model.training.Model;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScalingTest {
  /** Rooms are occupied when the light is above 0.5; the noise tells nothing. */
  private static List<Example> rooms(long seed, int count, DoubleUnaryOperator unit) {
    Random random = new Random(seed);
    return random
        .doubles(count)
        .mapToObj(
            light ->
                room(
                    Map.of("light", unit.applyAsDouble(light), "noise", 1e4 * random.nextDouble()),
                    light > 0.5))
        .toList();
  }

  private static Example room(Map<String, Double> features, boolean occupied) {
    return new Example(numeric(features), List.of(occupied ? "yes" : "no"));
  }

  private static void assertAccurate(Model model, DoubleUnaryOperator unit) {
    Predictor predictor = model.predictor();
    assertThat(
            rooms(2, 200, unit).stream()
                .filter(room -> predictor.labels(room.input()).equals(room.labels()))
                .count())
        .isGreaterThan(185);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0x1p-900, 0x1p-20, 0x1p20, 0x1p900})
  void theUnitIsIrrelevant(double unit) {
    Model plain = trained("", rooms(1, 200, light -> light));
    Model scaled = trained("", rooms(1, 200, light -> light * unit));
    for (double light : new double[] {0.1, 0.4, 0.9}) {
      assertThat(odds(scaled, numeric(Map.of("light", light * unit))))
          .isEqualTo(odds(plain, numeric(Map.of("light", light))));
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, -0.5, 1, 3, 10, 30, 1000, -1e9})
  void aFeatureIsLearnedNearZeroAndFarFromIt(double offset) {
    assertAccurate(trained("", rooms(1, 1000, light -> light + offset)), light -> light + offset);
  }

  @ParameterizedTest
  @CsvSource({"0, 1e300", "0, -1e300", "0, 1e-300", "1, 1e12", "300, -1e12", "600, 1e300"})
  void oneOutlierRuinsNothing(int place, double outlier) {
    List<Example> examples = new ArrayList<>(rooms(1, 600, light -> light));
    examples.add(place, room(Map.of("light", outlier), false));
    assertAccurate(trained("", examples), light -> light);
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e12, -1e12, 1e-12})
  void oneOutlierDoesNotRescaleAFlag(double outlier) {
    Model model =
        trained(
            "",
            IntStream.range(0, 300)
                .mapToObj(i -> room(Map.of("motion", i % 3 == 0 ? 1.0 : 0), i % 3 == 0))
                .toList());
    Input moving = numeric(Map.of("motion", 1.0));
    double before = odds(model, moving);
    model.learn(room(Map.of("motion", outlier), outlier > 0));
    assertThat(odds(model, moving)).isCloseTo(before, withinPercentage(20));
    model.learn(room(Map.of("motion", 1.0), true));
    assertThat(odds(model, moving)).isCloseTo(before, withinPercentage(20));
  }

  @Test
  void countingRefusesNegativeValues() {
    assertRefused(
        () -> trained("learner=hmm", List.of(room(Map.of("light", -1.0), true))),
        "hmm",
        "negative");
  }
}
