package io.tagstream.model.training;

import static io.tagstream.model.Models.detailed;
import static io.tagstream.model.Models.trained;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.tagstream.data.Chunk;
import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.data.Prediction;
import io.tagstream.data.Request;
import io.tagstream.data.Samples;
import io.tagstream.data.SpanLabel;
import io.tagstream.model.SyntheticTask;
import io.tagstream.model.serving.Predictor;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tasks that no weights of a plain chain can solve. */
class BeyondChainsTest {

  /**
   * Away from the ends all items have the same features. A chain's score then adds up over pairs of
   * labels, and A A Z Z scores the mean of A A A A, Z Z Z Z and twice A Z A Z: never above them
   * all.
   */
  @ParameterizedTest
  @ValueSource(strings = {"crf", "subgradient"})
  void hiddenStatesKeepARhythm(String learner) {
    List<Example> examples = SyntheticTask.RHYTHM.examples(1000, 1);

    assertThat(SyntheticTask.RHYTHM.accuracy(trained("learner=" + learner, examples)))
        .isLessThan(0.9);
    assertThat(SyntheticTask.RHYTHM.accuracy(trained("hidden=2 learner=" + learner, examples)))
        .isEqualTo(1);
  }

  /** Both gestures have the same items, so a sum over items cannot tell them apart. */
  @ParameterizedTest
  @ValueSource(strings = {"crf", "subgradient"})
  void hiddenStatesTellTheOrderOfAGesture(String learner) {
    List<Example> examples = SyntheticTask.GESTURES.examples(200, 1);

    assertThat(
            SyntheticTask.GESTURES.accuracy(trained("features=basic learner=" + learner, examples)))
        .isLessThan(0.7);
    assertThat(
            SyntheticTask.GESTURES.accuracy(
                trained("hidden=2 features=basic learner=" + learner, examples)))
        .isEqualTo(1);
  }

  /** No line parts the corners of a square by their parity, and neighbours are independent. */
  @Test
  void inductionFindsTheOnePairThatMatters() {
    List<Example> examples = SyntheticTask.EITHER.examples(300, 1);
    Model model = trained("induction=1", examples);
    Request both = detailed(Samples.numeric(Map.of("f0", 1.0, "f1", 1.0)));

    assertThat(SyntheticTask.EITHER.accuracy(trained("", examples))).isLessThan(0.8);
    assertThat(SyntheticTask.EITHER.accuracy(model)).isEqualTo(1);
    assertThat(model.predictor().predict(both).explanations().get(0).reasons().get(0).feature())
        .isIn("f0 & f1", "f1 & f0");
    assertThat(model.parameters().conjunctions.size()).isEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"QUADRANTS", "RINGS"})
  void kernelsLearnANonlinearBoundary(SyntheticTask task) {
    List<Example> examples = task.examples(300, 1);

    assertThat(task.accuracy(trained("", examples))).isLessThan(0.85);
    assertThat(task.accuracy(trained(task.settings, examples))).isEqualTo(1);
  }

  /** Under hidden states, probabilities against the share of a great many samples. */
  @Test
  void confidencesSumOverHiddenStates() {
    List<Example> examples =
        List.of(
            Samples.tagged("a b c", "B-x I-x O"),
            Samples.tagged("a b c", "O B-x I-x"),
            Samples.tagged("a b c", "B-x I-x I-x"));
    Predictor predictor =
        trained("hidden=2 margin=0 step=0.05 calibration=temperature", examples).predictor();
    Input input = examples.get(0).input();
    Prediction prediction = predictor.predict(new Request(input));
    List<List<String>> drawn =
        IntStream.range(0, 10)
            .boxed()
            .flatMap(
                seed ->
                    predictor
                        .predict(new Request(input, List.of(), 0, false, false, false, 1000, seed))
                        .samples()
                        .stream())
            .map(Prediction.Alternative::labels)
            .toList();
    ToDoubleFunction<Predicate<List<String>>> share =
        event -> drawn.stream().filter(event).count() / 10_000.0;

    assertThat(prediction.confidence())
        .isLessThan(0.9)
        .isCloseTo(share.applyAsDouble(prediction.labels()::equals), within(0.02));
    assertThat(prediction.spans())
        .isNotEmpty()
        .allSatisfy(
            span ->
                assertThat(span.confidence())
                    .isCloseTo(
                        share.applyAsDouble(
                            labels ->
                                Chunk.of(labels.stream().map(SpanLabel::of).toList())
                                    .contains(span.chunk())),
                        within(0.02)));
  }
}
