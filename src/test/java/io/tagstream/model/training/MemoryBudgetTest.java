package io.tagstream.model.training;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.model.settings.ModelSettings;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
  private static final ModelSettings SMALL = ModelSettings.of(Map.of("memory", "1"));

  /** Junk around one word that tells the label. */
  private static List<Example> feed(int count) {
    Random random = new Random(1);
    return Stream.generate(
            () -> {
              boolean marked = random.nextBoolean();
              return new Example(
                  Input.ofTokens(List.of(marked ? "to" : "at", junk(random), junk(random))),
                  List.of("O", marked ? "B-goal" : "B-place", "B-" + random.nextInt(12)));
            })
        .limit(count)
        .toList();
  }

  private static String junk(Random random) {
    return Long.toString(random.nextLong() >>> 20, 36);
  }

  private static byte[] bytes(Model model) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ModelFile.writeWithoutReservoir(model, out);
    return out.toByteArray();
  }

  @Test
  void theSizeLevelsOffAndWhatMattersStays() throws IOException {
    Model model = new Model(SMALL);
    Model unbounded = new Model(ModelSettings.of(Map.of()));
    for (Example example : feed(2_000)) {
      model.learn(example);
      unbounded.learn(example);
    }

    assertThat(bytes(unbounded)).hasSizeGreaterThan(4 << 20);
    assertThat(bytes(model)).hasSizeLessThan(1 << 20);
    assertThat(model.predictor().labels(Input.ofTokens(List.of("to", "new", "word"))).get(1))
        .isEqualTo("B-goal");
    assertThat(model.predictor().labels(Input.ofTokens(List.of("at", "new", "word"))).get(1))
        .isEqualTo("B-place");
  }

  @Test
  void theSameRowsGoWhereverTheModelWasSavedAndLoaded() throws IOException {
    Model straight = new Model(SMALL);
    Model resumed = new Model(SMALL);
    for (Example example : feed(600)) {
      straight.learn(example);
      resumed.learn(example);
      if (resumed.examples() % 37 == 0) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ModelFile.write(resumed, out);
        resumed = ModelFile.read(new ByteArrayInputStream(out.toByteArray()));
      }
    }

    assertThat(resumed.summary().checksum()).isEqualTo(straight.summary().checksum());
  }

  @Test
  void scalesOfNumbersThatNeverRepeatGoToo() {
    Model model = new Model(SMALL);
    for (int i = 0; i < 20_000; i++) {
      model.learn(
          new Example(
              Input.of(null, null, null, List.of(Map.of("name" + i, 2.5)), null), List.of("only")));
    }

    assertThat(model.parameters().scales.bytes()).isBetween(1L, 1L << 20);
  }
}
