package io.tagstream.model.settings;

import static io.tagstream.data.Samples.assertRefused;
import static io.tagstream.model.Models.checksum;
import static io.tagstream.model.Models.flights;
import static io.tagstream.model.Models.loaded;
import static io.tagstream.model.Models.saved;
import static io.tagstream.model.Models.settings;
import static io.tagstream.model.Models.trained;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.data.Example;
import io.tagstream.data.Prediction;
import io.tagstream.data.Request;
import io.tagstream.model.training.Model;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
      lerner=crf; the nearest is 'learner'
      learner=svm; setting learner must be one of crf
      step=0; setting step must be a number
      step=NaN; setting step must be a number
      l1=-1; setting l1 must be a number
      replay=1.5; setting replay must be a whole number
      horizon=; setting horizon must be a whole number
      template=U:%x[0,0]|X; template line 2
      costs=a,b; costs line 1
      learner=perceptron margin=1; the perceptron learner works only with margin=0
      """)
  void refusesByName(String given, String cause) {
    assertRefused(() -> ModelSettings.of(settings(given)), cause);
  }

  @Test
  void aValueHasOneSpelling() {
    assertThat(
            ModelSettings.of(
                    Map.of("learner", " CRF", "step", "2.50e-1", "template", "\uFEFFU\r\nB\r\n"))
                .values())
        .isEqualTo(ModelSettings.of(settings("learner=crf step=0.25 template=U|B")).values());
  }

  @ParameterizedTest
  @EnumSource
  void resolvedSettingsReadBackUnchanged(Algorithm learner) {
    Map<String, String> values = ModelSettings.of(Map.of("learner", learner.title())).values();
    assertThat(ModelSettings.of(values).values()).isEqualTo(values);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "learner=memm",
        "averaging=uniform",
        "horizon=7",
        "optimiser=plain",
        "l1=0.5",
        "features=basic",
        "scaling=none",
        "template=U",
        "step=7"
      })
  void aChangeThatWeightsCannotSurviveIsRefused(String change) {
    Model model = trained("learner=crf l2=0.01", flights(5));
    assertRefused(
        () -> model.withSettings(settings(change)),
        "setting " + change.split("=")[0] + " cannot change");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "step=7",
        "margin=7",
        "replay=0",
        "replay=7",
        "seed=7",
        "costs=*,*,7",
        "lexicons.cities=Oslo"
      })
  void otherChangesKeepTheWeightsAndSteerWhatFollows(String change) throws IOException {
    List<Example> examples = flights(80);
    String settings = "learner=crf replay=1 l1=0 l2=0";
    Model model = trained(settings, examples.subList(0, 40));
    Request request = new Request(examples.get(0).input());
    Prediction before = model.predictor().predict(request);
    Model changed = model.withSettings(settings(change));
    assertThat(changed.predictor().predict(request)).isEqualTo(before);
    Model resumed = loaded(saved(changed));
    examples.subList(40, 80).forEach(changed::learn);
    examples.subList(40, 80).forEach(resumed::learn);
    assertThat(checksum(changed))
        .isEqualTo(checksum(resumed))
        .isNotEqualTo(checksum(trained(settings, examples)));
  }

  @Test
  void restatingASettingIsNoChange() {
    Model model = trained("learner=perceptron", flights(5));
    String before = checksum(model);
    assertThat(checksum(model.withSettings(model.settings().values()))).isEqualTo(before);
  }
}
