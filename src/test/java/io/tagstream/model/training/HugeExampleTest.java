package io.tagstream.model.training;

import static io.tagstream.data.Samples.assertRefused;
import static io.tagstream.model.Models.checksum;
import static io.tagstream.model.Models.trained;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.data.Example;
import io.tagstream.data.Input;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HugeExampleTest {
  private static Example neverRepeating(int items) {
    return new Example(
        Input.ofTokens(IntStream.range(0, items).mapToObj(i -> "w" + i).toList()),
        IntStream.range(0, items).mapToObj(i -> "L" + i % 70).toList());
  }

  @Test
  void oneAtTheLimitAddsAFewWeightsForEachFeatureAndNotOneForEachLabel() {
    Model model = trained("", List.of(neverRepeating(30_000)));
    AtomicLong weights = new AtomicLong();
    model.parameters().table.averaged().forEach((key, label, weight) -> weights.incrementAndGet());
    assertThat(weights.get()).isBetween(30_000L, 3L * model.summary().features());
  }

  @Test
  void onePastTheLimitIsRefusedAndChangesNothing() {
    Model model = trained("", List.of(neverRepeating(3)));
    String before = checksum(model);
    assertRefused(() -> model.learn(neverRepeating(60_000)), "features in one example");
    assertThat(checksum(model)).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(strings = {"learner=crf", "learner=subgradient"})
  void aLongTextLearnsItsOwnTagAndFewOfAThousandOthers(String settings) {
    Input text = neverRepeating(20_000).input();
    List<String> tags = IntStream.range(0, 999).mapToObj(i -> "t" + i).toList();
    Model model = trained(settings + " replay=0", List.of(Example.tagged(Input.ofText("a"), tags)));

    model.learn(Example.tagged(text, List.of("new")));

    int[] weights = new int[tags.size() + 1];
    model.parameters().table.averaged().forEach((key, tag, weight) -> weights[tag]++);
    assertThat(IntStream.of(weights).sum()).isLessThan(2_100_000);
    assertThat(weights[model.summary().labels().indexOf("new")]).isGreaterThan(20_000);
  }
}
