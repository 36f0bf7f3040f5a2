package io.tagstream.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.io.Records;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A JSON Lines corpus, decoded anew for each use so that no string has been seen before. */
final class Examples {
  private final List<byte[]> encoded;

  Examples(String file) throws IOException {
    encoded =
        Files.readAllLines(Path.of(file)).stream()
            .map(line -> Records.EXAMPLES.encode(Records.EXAMPLES.decode(line.getBytes(UTF_8))))
            .toList();
  }

  List<Example> fresh() {
    return encoded.stream().map(Records.EXAMPLES::decode).map(Records::example).toList();
  }

  List<Input> freshInputs() {
    return fresh().stream().map(Example::input).toList();
  }
}
