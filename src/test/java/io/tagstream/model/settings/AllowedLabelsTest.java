package io.tagstream.model.settings;

import static io.tagstream.data.Samples.assertRefused;
import static io.tagstream.data.Samples.tagged;
import static io.tagstream.model.Models.saved;
import static io.tagstream.model.Models.trained;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.model.training.Model;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AllowedLabelsTest {
  @Test
  void aTypoIsRefusedWithTheNearestAndChangesNothing() throws IOException {
    Model model = trained("labels=CITY,DATE", List.of(tagged("to New York", "O B-CITY I-CITY")));
    byte[] before = saved(model);

    assertRefused(
        () -> model.learn(tagged("on Monday", "? B-DAET")), "'B-DAET'", "nearest is 'DATE'");
    assertRefused(() -> model.learn(tagged("Oslo", "B-city")), "'B-city'", "nearest is 'CITY'");
    assertThat(saved(model)).isEqualTo(before);
  }

  @Test
  void aWholeLabelAllowsOnlyItself() {
    AllowedLabels allowed = new AllowedLabels(" B-X, NOUN ,\\,,,NOUN");

    assertThat(Stream.of("B-X", "I-X", "X", "NOUN", ",", "O", "VERB").filter(allowed::allows))
        .containsExactly("B-X", "NOUN", ",", "O");
    assertThat(allowed.text()).isEqualTo("\\,,B-X,NOUN");
  }

  @Test
  void aLiveModelTakesAnotherListAndStopsReplayingWhatItRulesOut() throws IOException {
    Model model =
        trained("", List.of(tagged("Oslo", "B-CITY"), tagged("Rome", "B-CTIY")))
            .withSettings(Map.of("labels", "CITY"));

    assertThat(new String(saved(model), ISO_8859_1)).contains("Oslo").doesNotContain("Rome");
    assertRefused(() -> model.learn(tagged("Rome", "B-CTIY")), "'B-CTIY'");
    Model free = model.withSettings(Map.of("labels", ""));
    free.learn(tagged("Monday", "B-DATE"));
    assertThat(free.summary().labels()).contains("B-DATE");
  }
}
