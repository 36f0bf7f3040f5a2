package io.tagstream.model.settings;

import static io.tagstream.data.Samples.assertRefused;
import static io.tagstream.data.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.data.Labels;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CostMatrixTest {
  @Test
  void laterLinesWinAndTheRightLabelIsFree() {
    float[][] rows =
        new CostMatrix("# gold predicted cost\n\na * 5\na, c, 0.5\n,,\n*\tb\t2\nunseen;a;9")
            .among(new Labels(words("a b c")));
    assertThat(rows[0]).startsWith(0, 2, 0.5f);
    assertThat(rows[1]).startsWith(1, 0, 1);
    assertThat(rows[2]).startsWith(1, 2, 0);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "x  O 0.5",
        "\"x\",\"O\",0.5",
        "Gold;Predicted;Cost\nx;O;0,5",
        "B-x\tO\t0,5\nI-x\tO\t.5"
      })
  void readsLinesAsSpreadsheetsSaveThemAndTypesAsTheirLabels(String source) {
    float[][] rows = new CostMatrix(source).among(new Labels(words("O B-x I-x B-y")));
    assertThat(Arrays.stream(rows).map(row -> row[0])).containsExactly(0f, 0.5f, 0.5f, 1f);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"a b", "a b -1", "a b NaN", "a b 1001", "a b c 1", "a,,1", ",b,1", ", b 1"})
  void refusesALineThatSetsNoCost(String line) {
    assertRefused(() -> new CostMatrix("a b 1\n" + line), "costs line 2", line);
  }
}
