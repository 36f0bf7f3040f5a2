package io.tagstream.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.tagstream.data.Samples;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The dot products of expanded features against the kernels' formulas. */
class KernelTest {
  private static final double[] X = {1, -2, 0.5};
  private static final double[] Y = {0.5, -1, 1.5};

  /** What the kernel adds to a point's features. */
  private static Map<Long, Double> expanded(FeatureExpansion kernel, double... point) {
    Map<String, Double> numbers = new HashMap<>();
    Arrays.stream(point).forEach(value -> numbers.put("x" + numbers.size(), value));
    Features features =
        new FeatureExtractor(
                new FeatureExtractor.Options("B", false, new TreeMap<>(), false, true),
                new FeatureScales(),
                List.of(kernel))
            .extract(Samples.numeric(numbers), new Features());
    Map<Long, Double> vector = new HashMap<>();
    for (int i = point.length; i < features.count(); i++) {
      vector.merge(features.key(i), (double) features.value(i), Double::sum);
    }
    return vector;
  }

  private static double dot(FeatureExpansion kernel, double[] one, double[] other) {
    Map<Long, Double> second = expanded(kernel, other);
    return expanded(kernel, one).entrySet().stream()
        .mapToDouble(entry -> entry.getValue() * second.getOrDefault(entry.getKey(), 0.0))
        .sum();
  }

  private static double squares(double[] point) {
    return Arrays.stream(point).map(value -> value * value).sum();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void productsGivePowersOfTheDotProduct(int degree) {
    double cosine = (0.5 + 2 + 0.75) / Math.sqrt((1 + squares(X)) * (1 + squares(Y)));
    double expected = cosine * cosine + (degree - 2) * Math.pow(cosine, 3);

    assertThat(dot(new PolynomialKernel(degree, 1 << 17), X, Y)).isCloseTo(expected, within(1e-6));
  }

  @Test
  void productsNeverTakeMoreRowsThanTheirDimensions() {
    assertThat(expanded(new PolynomialKernel(3, 50), new Random(1).doubles(30).toArray()))
        .hasSize(50);
  }

  @ParameterizedTest
  @ValueSource(floats = {0.3f, 1, 4})
  void randomFeaturesGiveTheGaussian(float gamma) {
    FeatureExpansion kernel = new RbfKernel(gamma, 16_384, 1, new FeatureScales());
    double distance = 0.25 + 1 + 1;

    assertThat(dot(kernel, X, Y) / dot(kernel, X, X))
        .isCloseTo(Math.exp(-gamma * distance / 3), within(0.025));
  }

  @Test
  void theSeedAloneDecidesTheRandomFeatures() {
    Function<Integer, Map<Long, Double>> seeded =
        seed -> expanded(new RbfKernel(1, 8, seed, new FeatureScales()), X);

    assertThat(seeded.apply(1)).hasSize(8).isEqualTo(seeded.apply(1)).isNotEqualTo(seeded.apply(2));
  }
}
