package io.tagstream;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.kafka.streams.KeyValue;

/**
 * Reads what release 0.1.0 wrote. The README beside the files says what each holds.
 *
 * <p>To record a later release, check out its commit, and leave the older files as they are:
 *
 * <ol>
 *   <li>Make a directory named for its version beside {@code 0.1.0}.
 *   <li>Write the interfaces there: each stream of lines that a test passes to {@link #assertKept},
 *       sorted and without repeats, under the same file name. {@code ReleasedServiceIT} says how to
 *       collect its lines. List new settings' choices and limits in {@code setting-values.txt}.
 *   <li>For each new learner or file format, save a small model with {@link Trainer#save}, and give
 *       it a line in {@code models.jsonl}.
 *   <li>For each stored form that is new or changed, run its topology under the test driver with a
 *       fixed clock, and write out the store or topic as {@link #records} reads it.
 *   <li>Have this class read the new directory as well as the old ones. Add tests that go on from
 *       the new state, and expect what the released commit gives.
 * </ol>
 *
 * <p>Do not commit the code that writes the files, so that no build can rewrite them.
 */
public final class Released {
  /** Stands a second after the stores were written, so that nothing in them has expired. */
  public static final Clock CLOCK =
      Clock.fixed(Instant.parse("2026-01-15T12:00:01Z"), ZoneOffset.UTC);

  private static final Path DIRECTORY = Path.of("src/test/resources/io/tagstream/released/0.1.0");

  private record Entry(String key, byte[] value) {}

  private Released() {}

  public static Path file(String name) {
    return DIRECTORY.resolve(name);
  }

  public static List<String> lines(String name) throws IOException {
    List<String> lines = Files.readAllLines(file(name));
    assertThat(lines).as(name).isNotEmpty();
    return lines;
  }

  /** The lines of a file that are not among today's. */
  public static List<String> lost(String name, Stream<String> today) throws IOException {
    Set<String> kept = today.collect(toSet());
    return lines(name).stream().filter(line -> !kept.contains(line)).toList();
  }

  /** Passes additions, and names each released line that was removed or changed. */
  public static void assertKept(String name, Stream<String> today) throws IOException {
    List<String> lost = lost(name, today);
    assertThat(lost)
        .withFailMessage(
            "Released in %s, but removed or changed:%n%s", name, String.join("\n", lost))
        .isEmpty();
  }

  /** The values in a file of JSON lines, which may be compressed. */
  public static <T> List<T> values(String name, Class<T> type) throws IOException {
    try (InputStream file = Files.newInputStream(file(name));
        InputStream in = name.endsWith(".gz") ? new GZIPInputStream(file) : file) {
      return new ObjectMapper().readerFor(type).<T>readValues(in).readAll();
    }
  }

  /** The entries of a store, or the records of a topic. */
  public static List<KeyValue<byte[], byte[]>> records(String name) throws IOException {
    return values(name, Entry.class).stream()
        .map(entry -> KeyValue.pair(entry.key.getBytes(ISO_8859_1), entry.value))
        .toList();
  }
}
