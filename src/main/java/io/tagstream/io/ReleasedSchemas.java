package io.tagstream.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;

/** Every released version of each schema. Records written with any of them are still read. */
final class ReleasedSchemas {
  static final String RESOURCE = "released-schemas.jsonl";

  private static final Map<Long, Schema> BY_FINGERPRINT = read();

  private ReleasedSchemas() {}

  static Map<Long, Schema> all() {
    return BY_FINGERPRINT;
  }

  private static Map<Long, Schema> read() {
    try (InputStream in = requireNonNull(ReleasedSchemas.class.getResourceAsStream(RESOURCE))) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .map(line -> new Schema.Parser().parse(line))
          .collect(
              Collectors.toUnmodifiableMap(
                  SchemaNormalization::parsingFingerprint64, schema -> schema));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
