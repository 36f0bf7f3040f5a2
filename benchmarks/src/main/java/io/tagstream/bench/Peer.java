package io.tagstream.bench;

import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * Another tagger on the JVM, given the attributes that CRFsuite gets.
 *
 * @param <T> a sequence in the peer's own form
 */
interface Peer<T> {
  /** The names of each item's attributes, and its label. */
  record Sequence(String[][] attributes, String[] labels) {
    static List<Sequence> read(String file) throws IOException {
      return Worker.JSON.readerFor(Sequence.class).<Sequence>readValues(new File(file)).readAll();
    }
  }

  T convert(Sequence sequence);

  /** Trains, and gives the cost of as little besides the epochs as the peer allows. */
  Cost learn(List<Sequence> sequences, int epochs) throws Exception;

  List<String> labels(T sequence);

  default void serve(String trainFile, String testFile) throws Exception {
    List<T> test = Sequence.read(testFile).stream().map(this::convert).toList();
    Worker.serve(
        Map.of(
            "learn", given -> learn(Sequence.read(trainFile), given.get("epochs").asInt()),
            "labels", unused -> Cost.ofEach(test, this::labels),
            "answers", unused -> test.stream().map(this::labels).toList()));
  }
}
