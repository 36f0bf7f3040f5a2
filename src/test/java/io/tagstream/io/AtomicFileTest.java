package io.tagstream.io;

import static io.tagstream.data.Samples.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AtomicFileTest {
  @TempDir private Path directory;

  @Test
  void aFailedWriteLeavesTheOldFileAndNothingElse() throws IOException {
    Path file = directory.resolve("model");
    AtomicFile.write(file, out -> out.write('a'));
    assertThatThrownBy(
            () ->
                AtomicFile.write(
                    file,
                    out -> {
                      out.write(new byte[1 << 20]);
                      throw new IOException("disk full");
                    }))
        .hasMessage("disk full");
    assertThat(file).hasContent("a");
    assertThat(directory.toFile().list()).containsExactly("model");
  }

  @Test
  void refusesAPlaceThatCannotHoldAFile() {
    assertRefused(() -> AtomicFile.checkPlace(directory), "is a directory");
    assertRefused(() -> AtomicFile.checkPlace(directory.resolve("missing/model")), "cannot write");
  }
}
