package io.tagstream.model.training;

import static io.tagstream.data.Samples.assertRefused;
import static io.tagstream.data.Samples.tagged;
import static io.tagstream.model.Models.checksum;
import static io.tagstream.model.Models.loaded;
import static io.tagstream.model.Models.saved;
import static io.tagstream.model.Models.trained;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.model.serving.Replica;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ModelFileTest {
  @TempDir private Path directory;

  private static Model small() {
    return trained("template=U:%x[0,0]|B", List.of(tagged("to Oslo", "O B-city")));
  }

  @Test
  void everyTruncationIsRefused() throws IOException {
    byte[] whole = saved(small());
    for (int length = 0; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertRefused(() -> loaded(cut), "model file");
    }
  }

  @Test
  void everyFlippedBitIsRefused() throws IOException {
    byte[] whole = saved(small());
    for (int bit = 0; bit < 8 * whole.length; bit++) {
      byte[] flipped = whole.clone();
      flipped[bit / 8] ^= (byte) (1 << bit % 8);
      assertRefused(() -> loaded(flipped), "model file");
    }
  }

  @Test
  void aLaterFormatIsRefusedByItsVersion() throws IOException {
    byte[] bytes = saved(small());
    ByteBuffer.wrap(bytes).putInt("tagstream model\n".length(), 99);
    assertRefused(() -> loaded(bytes), "format version 99", "later release");
  }

  @Test
  void loadingAndVerifyingNameTheDamagedFile() throws IOException {
    byte[] bytes = saved(small());
    Path file = Files.write(directory.resolve("cities.model"), bytes);
    ModelFile.verify(file);
    assertThat(checksum(ModelFile.load(file))).isEqualTo(checksum(small()));
    Files.write(file, Arrays.copyOf(bytes, bytes.length + 1));
    assertRefused(() -> ModelFile.verify(file), "cities.model", "bytes follow its end");
    assertRefused(() -> ModelFile.load(file), "cities.model", "bytes follow its end");
  }

  @Test
  void aDamagedVersionLeavesAReplicaAsItWas() throws IOException {
    Model model = small();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    model.publish(bytes, true);
    Replica replica = new Replica(new ByteArrayInputStream(bytes.toByteArray()), 1);
    bytes.reset();
    model.learn(tagged("to Rome", "O B-town"));
    model.publish(bytes, false);
    assertRefused(
        () -> replica.apply(new ByteArrayInputStream(bytes.toByteArray(), 0, bytes.size() - 1)),
        "cut short");
    assertThat(replica.version()).isOne();
    assertThat(replica.summary(true).value().checksum()).isEqualTo(checksum(small()));
  }
}
