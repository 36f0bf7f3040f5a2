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

/** A file beside an application's local state that records the state's source and its last use. */
final class LocalStateMarker {
  static final Duration TOUCH_INTERVAL = Duration.ofMinutes(10);

  /**
   * Compaction removes tombstones after a day, and state that missed one would keep a deleted
   * entry. Kafka Streams' own age limit is no help: it reads a directory's modification time, which
   * using the store does not update.
   */
  private static final Duration MAX_IDLE = Duration.ofHours(12);

  private final Path file;

  LocalStateMarker(Path file) {
    this.file = file;
  }

  /**
   * Runs {@code cleanUp} if the state is from another source or too old, and records the source.
   */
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
