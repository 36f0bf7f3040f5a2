package io.tagstream.model.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.features.Features;
import io.tagstream.inference.Scorer;
import io.tagstream.math.Scratch;
import io.tagstream.math.VectorMath;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.vectors.WordIds;
import io.tagstream.weights.FoldedWeights;
import io.tagstream.weights.StoredWeights;
import io.tagstream.weights.Weights;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FoldedWordsTest {
  private static final List<String> WORDS =
      List.of(
          "play",
          "Play",
          "jazz",
          "by",
          "Miles",
          "Davis",
          "in",
          "Oslo",
          "zzqx",
          "qqxz",
          "xqzz",
          "e-mail",
          "42",
          "New York");

  private final Random random = new Random(1);
  private final Model model = new Model(ModelSettings.of(Map.of("warm-up", "0")));

  /** Some have too few English words to get vectors. */
  private Input input() {
    return Input.ofTokens(
        random.ints(1 + random.nextInt(7), 0, WORDS.size()).mapToObj(WORDS::get).toList());
  }

  private void learn(int examples) {
    for (int i = 0; i < examples; i++) {
      Input input = input();
      model.learn(
          new Example(
              input,
              input.tokens().stream()
                  .map(word -> word.length() % 3 == 0 ? "O" : "B-" + word.length())
                  .toList()));
    }
  }

  private float[] scores(Weights weights, Input input) {
    Features features = model.parameters().extract(input, new Features());
    int labels = model.parameters().labels().size();
    float[] padded = Scorer.nodeScores(weights, features, labels, new Scratch());
    float[] scores = new float[input.size() * labels];
    for (int item = 0; item < input.size(); item++) {
      System.arraycopy(padded, item * VectorMath.pad(labels), scores, item * labels, labels);
    }
    return scores;
  }

  @Test
  void aKeptBlockGivesTheBitsOfANewOneAndTheSumOfEveryFeature() {
    for (int version = 0; version < 3; version++) {
      model.learnUnlabelled(WordIds.of(Input.ofTokens(Collections.nCopies(version * 300, "jazz"))));
      learn(30);
      StoredWeights averaged = model.parameters().table.averaged();
      FoldedWeights keeping = new FoldedWeights(model.parameters().table.frozen(), true);
      for (int i = 0; i < 200; i++) {
        Input input = input();
        float[] kept = scores(keeping, input);
        assertArrayEquals(scores(new FoldedWeights(averaged, false), input), kept);
        Weights oneByOne = averaged::addRow;
        assertArrayEquals(scores(oneByOne, input), kept, 1e-4f);
      }
      assertThat(keeping.counts().hits()).isGreaterThan(keeping.counts().words() / 2);
    }
  }
}
