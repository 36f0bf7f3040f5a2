package io.tagstream.inference;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import org.junit.jupiter.api.Test;

class PlattScalingTest {
  @Test
  void itFindsTheLineThatMadeTheOutcomes() {
    Random random = new Random(1);
    DoubleUnaryOperator truth =
        claimed -> 1 / (1 + Math.exp(-(1.5 * Math.log(claimed / (1 - claimed)) - 1)));
    PlattScaling scaling = new PlattScaling();
    random
        .doubles(20_000, 0.02, 0.98)
        .boxed()
        .toList()
        .forEach(
            claimed -> scaling.update(claimed, random.nextDouble() < truth.applyAsDouble(claimed)));
    for (double claimed : new double[] {0.1, 0.5, 0.7, 0.95}) {
      assertThat(scaling.apply(claimed)).isCloseTo(truth.applyAsDouble(claimed), within(0.05));
    }
  }

  @Test
  void certaintyThatIsWrongLeavesItFinite() {
    PlattScaling scaling = new PlattScaling();
    scaling.update(1, false);
    scaling.update(0, true);
    assertThat(scaling.apply(0.9)).isStrictlyBetween(0.5, 0.9);
    assertThat(scaling.apply(0)).isZero();
  }
}
