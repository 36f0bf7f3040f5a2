package io.tagstream.learning;

import static io.tagstream.data.Samples.assertRefused;
import static io.tagstream.data.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.data.Labels;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CostsTest {
  @Test
  void laterLinesWinAndTheRightLabelIsFree() {
    float[][] rows =
        new Costs("# gold predicted cost\n\na * 5\na, c, 0.5\n,,\n*\tb\t2\nunseen;a;9")
            .among(new Labels(words("a b c")));
    assertThat(rows[0]).startsWith(0, 2, 0.5f);
    assertThat(rows[1]).startsWith(1, 0, 1);
    assertThat(rows[2]).startsWith(1, 2, 0);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"a b", "a b -1", "a b NaN", "a b 1001", "a b c 1", "a,,1", ",b,1", ", b 1"})
  void refusesALineThatSetsNoCost(String line) {
    assertRefused(() -> new Costs("a b 1\n" + line), "costs line 2", line);
  }
}
