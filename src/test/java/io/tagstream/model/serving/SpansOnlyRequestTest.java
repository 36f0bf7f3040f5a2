package io.tagstream.model.serving;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.data.Refusal;
import io.tagstream.data.Request;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.model.training.Model;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SpansOnlyRequestTest {
  @Test
  void aClassifierRefusesItRatherThanAnswerWithNothing() {
    Model model = new Model(ModelSettings.of(Map.of()));
    model.learn(new Example(Input.ofTokens(List.of("a good one")), List.of("positive")));
    Request request =
        new Request(Input.ofText("good one"), List.of(), 0, false, false, false, 0, 0, null, true);
    assertThatThrownBy(() -> model.predictor().predict(request))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("spansOnly");
  }
}
