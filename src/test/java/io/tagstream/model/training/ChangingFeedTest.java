package io.tagstream.model.training;

import static io.tagstream.data.Samples.tagged;
import static io.tagstream.model.Models.bestLabels;
import static io.tagstream.model.Models.checksum;
import static io.tagstream.model.Models.loaded;
import static io.tagstream.model.Models.saved;
import static io.tagstream.model.Models.trained;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.model.serving.Replica;
import io.tagstream.model.settings.ModelSettings;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangingFeedTest {
  private static final String TRIP = "from p1 to q2";
  private static final String BY_WORD = "template=U:%x[0,0]";
  private final Random random = new Random(1);

  /** Every other example is pure chance, which gives the model its usual mistakes. */
  private List<Example> trips(int count, String from, String to) {
    List<Example> trips = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      trips.add(
          i % 2 == 0
              ? tagged(
                  "from p" + random.nextInt(9) + " to q" + random.nextInt(9),
                  "O B-" + from + " O B-" + to)
              : tagged("coin", random.nextBoolean() ? "B-heads" : "B-tails"));
    }
    return trips;
  }

  /**
   * Single words that can be labelled only by memorising them, so that relearning each would take
   * long.
   */
  private List<Example> vocabulary(int count, String even, String odd) {
    return random
        .ints(count, 0, 200)
        .mapToObj(word -> tagged("w" + word, "B-" + (word % 2 == 0 ? even : odd)))
        .toList();
  }

  private static Example named(Example example) {
    return new Example(example.input(), example.labels(), null, 1, "id", null);
  }

  private static byte[] published(Model model, boolean base) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    model.publish(bytes, base);
    return bytes.toByteArray();
  }

  @Test
  void swappedTypesChangeNamesInAResumedModelAndAReplicaToo() throws IOException {
    Model model = trained(BY_WORD, vocabulary(3000, "a", "b"));

    Replica replica = new Replica(new ByteArrayInputStream(published(model, true)), 1);
    Model resumed = loaded(saved(model));
    List<String> told = new ArrayList<>();
    for (Example word : vocabulary(40, "b", "a")) {
      model.learn(word);
      told.add(model.labelShift());
      resumed.learn(word);
      resumed = loaded(saved(resumed));
      replica.apply(new ByteArrayInputStream(published(model, false)));
    }

    assertThat(told)
        .filteredOn(Objects::nonNull)
        .singleElement()
        .asString()
        .contains("'a'", "'b'", "changed places");
    assertThat(vocabulary(50, "b", "a"))
        .allSatisfy(
            word -> assertThat(model.predictor().labels(word.input())).isEqualTo(word.labels()));
    assertThat(checksum(model))
        .isEqualTo(checksum(resumed))
        .isEqualTo(replica.summary(true).value().checksum());
  }

  @Test
  void labelShiftDetectionCanBeTurnedOff() {
    Model model = trained(BY_WORD + " overruling=none", vocabulary(3000, "a", "b"));
    for (Example word : vocabulary(40, "b", "a")) {
      model.learn(word);
      assertThat(model.labelShift()).isNull();
    }
  }

  @Test
  void aTypeThatBecameAnotherLeavesReplay() throws IOException {
    Model model = trained(BY_WORD, List.of(tagged("Oslo", "B-a"), tagged("Rome", "B-b")));
    vocabulary(3000, "a", "b").forEach(model::learn);
    vocabulary(200, "b", "b").forEach(model::learn);

    assertThat(new String(saved(model), ISO_8859_1)).contains("Rome").doesNotContain("Oslo");
  }

  @Test
  void aFeedOfOnlyMistakesIsNoLabelShift() {
    Model model = trained("", trips(1000, "a", "b"));
    for (int i = 0; i < 200; i++) {
      model.learn(
          tagged("coin", bestLabels(model, "coin").equals("B-heads") ? "B-tails" : "B-heads"));
      assertThat(model.labelShift()).isNull();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"learner=crf", "learner=perceptron", "l2=0.0001", "averaging=uniform"})
  void anExampleWithAnIdIsServedAtOnceAndSparesOthers(String settings) throws IOException {
    Model model = trained(settings, trips(1000, "a", "b"));
    Replica replica = new Replica(new ByteArrayInputStream(published(model, true)), 1);
    Example correction = tagged("from Nowhere", "O O");
    assertThat(bestLabels(model, "from Nowhere")).isNotEqualTo("O O");

    model.learn(named(correction));
    assertThat(bestLabels(model, "from Nowhere")).isEqualTo("O O");
    assertThat(bestLabels(model, TRIP)).isEqualTo("O B-a O B-b");

    replica.apply(new ByteArrayInputStream(published(model, false)));
    model.learn(tagged("from Nowhere", "O B-b"));
    replica.apply(new ByteArrayInputStream(published(model, false)));
    assertThat(replica.summary(true).value().checksum()).isEqualTo(checksum(model));
  }

  @Test
  void anExampleThatIsNoCorrectionLearnsAsOneWithoutAnId() throws IOException {
    Model named = trained("", trips(100, "a", "b"));
    Model plain = loaded(saved(named));
    Example wrong = tagged("from Nowhere", "O O");

    named.learn(new Example(wrong.input(), wrong.labels(), null, 1, "id", null, false));
    plain.learn(wrong);

    assertThat(checksum(named)).isEqualTo(checksum(plain));
  }

  @Test
  void aBarelyTrainedModelServesACorrectionAtOnceToo() {
    Model model = new Model(ModelSettings.of(Map.of()));
    Input input = Input.ofText("to Oslo");
    Collections.nCopies(3, new Example(input, List.of("O", "B-CITY"))).forEach(model::learn);

    model.learn(new Example(input, List.of("B-WORD", "O"), null, 1, "1", null));

    assertThat(model.predictor().labels(input)).containsExactly("B-WORD", "O");
  }
}
