package io.tagstream.cli;

import static io.tagstream.cli.Outcome.tagstream;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a directory, and makes corpora and models in it. */
abstract class CommandCase {
  @TempDir Path dir;

  Path write(String name, List<String> lines) throws IOException {
    return Files.write(dir.resolve(name), lines);
  }

  Path corpus(List<String> records) throws IOException {
    return Files.write(Files.createTempFile(dir, "corpus", ".jsonl"), records);
  }

  /** Trains offline, and returns the model file. */
  Path train(Object... arguments) throws IOException {
    Path model = Files.createTempFile(dir, "trained", ".model");
    tagstream("train", arguments, "--out", model).ok();
    return model;
  }

  static Outcome show(Path model) {
    return tagstream("model", "show", "--model-file", model, "--json");
  }

  static String checksum(Path model) {
    return show(model).checksum();
  }
}
