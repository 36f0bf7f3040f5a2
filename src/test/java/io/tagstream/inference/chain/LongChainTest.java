package io.tagstream.inference.chain;

import static io.tagstream.data.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.tagstream.data.Input;
import io.tagstream.data.Labels;
import io.tagstream.inference.ChainProblem;
import io.tagstream.inference.Posterior;
import io.tagstream.math.Scratch;
import io.tagstream.weights.Weights;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LongChainTest {
  private static final int SIZE = 100_000;
  private static final Labels LABELS = new Labels(words("a b c"));
  private static final Input INPUT =
      Input.ofTokens(new Random(1).ints(SIZE, 0, 50).mapToObj(word -> "w" + word).toList());

  private static Chain chain(String template, Weights weights) {
    return new ChainScorer(weights, new TransitionConstraints(LABELS, Set.of()), new Scratch())
        .score(ChainProblem.extract(template, INPUT), new Scratch());
  }

  /** Items with these scores each and no transitions, so that the answers are known. */
  private static Chain independent(float... row) {
    return chain("U", (key, value, scores, at) -> System.arraycopy(row, 0, scores, at, row.length));
  }

  @ParameterizedTest
  @ValueSource(floats = {0, 5000, -5000})
  void marginalsKeepTheirPrecision(float offset) {
    Chain chain = independent(offset, offset + 1, offset - 2);
    double sum = 1 + Math.exp(1) + Math.exp(-2);
    double[] expected = {1 / sum, Math.exp(1) / sum, Math.exp(-2) / sum};
    for (Posterior posterior : List.of(chain.posterior(), new LogForwardBackward(chain))) {
      assertThat(posterior.logPartition()).isCloseTo(SIZE * (offset + Math.log(sum)), within(0.1));
      double worst = 0;
      for (int item = 0; item < SIZE; item++) {
        for (int label = 0; label < expected.length; label++) {
          worst = Math.max(worst, Math.abs(posterior.probability(item, label) - expected[label]));
        }
      }
      assertThat(worst).isLessThan(1e-4);
    }
  }

  @ParameterizedTest
  @ValueSource(floats = {1, 8, 1000})
  void marginalsSumToOneUnderAnyWeights(float scale) {
    Weights weights =
        (key, value, scores, at) -> {
          Random random = new Random(key);
          for (int label = 0; label < LABELS.size(); label++) {
            scores[at + label] += random.nextFloat(-scale, scale);
          }
        };
    Posterior posterior = chain("U:%x[0,0]\nB", weights).posterior();
    assertThat(posterior.logPartition()).isFinite();
    double worst =
        IntStream.range(0, SIZE)
            .mapToDouble(
                item ->
                    Math.abs(
                        1
                            - posterior.probability(item, 0)
                            - posterior.probability(item, 1)
                            - posterior.probability(item, 2)))
            .max()
            .orElseThrow();
    assertThat(worst).isLessThan(1e-3);
  }

  @Test
  void viterbiSeesASmallLeadOnTopOfLargeScores() {
    assertThat(Arrays.stream(independent(100, 100.01f, 99).best()).distinct()).containsExactly(1);
  }
}
