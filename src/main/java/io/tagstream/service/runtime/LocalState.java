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
final class LocalState {
  static final Duration TOUCH_EVERY = Duration.ofMinutes(10);

  /**
   * Compaction keeps tombstones for a day, and state that missed one would bring its entry back.
   * Kafka Streams' own age limit goes by a directory's time, which use does not move.
   */
  private static final Duration KEPT = Duration.ofHours(12);

  private final Path note;

  LocalState(Path note) {
    this.note = note;
  }

  /** Has the state dropped if it cannot be brought up to date from this source. */
  void claim(String source, Runnable drop) throws IOException {
    if (!Files.exists(note)
        || !Files.readString(note).equals(source)
        || Files.getLastModifiedTime(note).toInstant().isBefore(Instant.now().minus(KEPT))) {
      drop.run();
    }
    AtomicFile.write(note, out -> out.write(source.getBytes(UTF_8)));
  }

  void touch() {
    try {
      Files.setLastModifiedTime(note, FileTime.from(Instant.now()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
