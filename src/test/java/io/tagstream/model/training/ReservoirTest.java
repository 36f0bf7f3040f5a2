package io.tagstream.model.training;

import static io.tagstream.data.Samples.tagged;
import static io.tagstream.model.Models.checksum;
import static io.tagstream.model.Models.flights;
import static io.tagstream.model.Models.loaded;
import static io.tagstream.model.Models.saved;
import static io.tagstream.model.Models.trained;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.data.Example;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ReservoirTest {
  private static Example named(String id, String tokens, String labels) {
    Example plain = tagged(tokens, labels);
    return new Example(plain.input(), plain.labels(), null, 1, id, null);
  }

  private static String file(Model model) throws IOException {
    return new String(saved(model), ISO_8859_1);
  }

  @Test
  void holdsWhatAMapWouldWhileThereIsRoom() {
    Random random = new Random(1);
    Reservoir reservoir = new Reservoir(20);
    Map<String, Byte> expected = new HashMap<>();
    for (int round = 0; round < 250; round++) {
      String id = "id" + random.nextInt(12);
      byte value = (byte) round;
      if (random.nextInt(3) == 0) {
        reservoir.forget(id);
        expected.remove(id);
      } else {
        reservoir.offer(id, round, () -> new byte[] {value}, 0);
        expected.put(id, value);
      }
      Set<Byte> drawn = new HashSet<>();
      for (int step = 0; step < 300 && !reservoir.isEmpty(); step++) {
        drawn.add(reservoir.draw(0, step)[0]);
      }
      assertThat(drawn).containsExactlyInAnyOrderElementsOf(expected.values());
    }
  }

  @Test
  void aLaterExampleTakesThePlaceOfOneWithItsIdAcrossAFile() throws IOException {
    Model model = loaded(saved(trained("", List.of(named("a", "to Oslo", "O B-city")))));
    assertThat(file(model)).contains("Oslo");

    model.learn(named("a", "to Rome", "O B-city"));

    assertThat(file(model)).contains("Rome").doesNotContain("Oslo");
  }

  @Test
  void forgettingDropsTheTextAndKeepsTheWeights() throws IOException {
    Model model =
        trained(
            "", List.of(named("first", "to Oslo", "O B-city"), named("b", "to Rome", "O B-city")));
    String before = checksum(model);

    model.forget("first");
    model.forget("never seen");

    assertThat(file(model)).contains("Rome").doesNotContain("Oslo", "first");
    assertThat(checksum(model)).isEqualTo(before);
    assertThat(model.examples()).isEqualTo(2);
  }

  @Test
  void idsLeaveWithTheirExamples() throws IOException {
    Model model = trained("reservoir=5", List.of());
    for (int i = 0; i < 300; i++) {
      model.learn(named("request-" + i, "to Oslo", "O B-city"));
    }

    assertThat(file(model).split("request-", -1)).hasSize(5 + 1);
  }

  @Test
  void aResumedModelGoesOnAsIfNeverSaved() throws IOException {
    Random random = new Random(2);
    Model kept = trained("reservoir=8", List.of());
    Model resumed = trained("reservoir=8", List.of());
    for (Example flight : flights(120)) {
      String id = random.nextBoolean() ? null : "id" + random.nextInt(15);
      String forgotten = "id" + random.nextInt(40);
      resumed = loaded(saved(resumed));
      for (Model model : List.of(kept, resumed)) {
        model.learn(new Example(flight.input(), flight.labels(), null, 1, id, null));
        model.forget(forgotten);
      }
    }

    assertThat(checksum(resumed)).isEqualTo(checksum(kept));
  }

  @Test
  void aFileWithoutTheReservoirPredictsTheSameAndLearnsOn() throws IOException {
    Model model = trained("", List.of(named("first", "to Oslo", "O B-city")));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    ModelFile.writeWithoutReservoir(model, bytes);
    Model bare = loaded(bytes.toByteArray());

    assertThat(bytes.toString(ISO_8859_1)).doesNotContain("Oslo", "first");
    assertThat(checksum(bare)).isEqualTo(checksum(model));
    bare.learn(tagged("to Rome", "O B-city"));
    assertThat(file(bare)).contains("Rome");
  }
}
