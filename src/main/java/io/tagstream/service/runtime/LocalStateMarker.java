package io.tagstream.service.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.io.AtomicFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;

/** A note beside an application's state that says where it came from, and when it was last used. */
final class LocalStateMarker {
  static final Duration TOUCH_INTERVAL = Duration.ofMinutes(10);

  /**
   * Compaction keeps tombstones for a day, and state that missed one would bring its entry back.
   * Kafka Streams' own age limit goes by a directory's time, which use does not move.
   */
  private static final Duration MAX_IDLE = Duration.ofHours(12);

  private final Path file;

  LocalStateMarker(Path file) {
    this.file = file;
  }

  /** Has the state dropped if it cannot be brought up to date from this source. */
  void cleanUpIfStale(String source, Runnable cleanUp) throws IOException {
    if (!Files.exists(file)
        || !Files.readString(file).equals(source)
        || Files.getLastModifiedTime(file).toInstant().isBefore(Instant.now().minus(MAX_IDLE))) {
      cleanUp.run();
    }
    AtomicFile.write(file, out -> out.write(source.getBytes(UTF_8)));
  }

  void touch() {
    try {
      Files.setLastModifiedTime(file, FileTime.from(Instant.now()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
