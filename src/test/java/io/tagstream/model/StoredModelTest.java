package io.tagstream.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.data.Example;
import io.tagstream.data.Request;
import io.tagstream.io.Records;
import io.tagstream.model.serving.Predictor;
import io.tagstream.model.training.Model;
import io.tagstream.model.training.ModelFile;
import java.io.IOException;
import java.io.InputStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A file from the first release, whose examples use every default feature set. It must never be
 * rewritten.
 */
class StoredModelTest {
  @Test
  void formatOneOpensAndScoresAsItDid() throws IOException {
    try (InputStream file = StoredModelTest.class.getResourceAsStream("format-1.model");
        InputStream inputs = StoredModelTest.class.getResourceAsStream("format-1.jsonl")) {
      Model model = ModelFile.read(file);
      Predictor predictor = model.predictor();
      Stream<Double> scores =
          new String(inputs.readAllBytes(), UTF_8)
              .lines()
              .map(line -> Records.request(Records.REQUESTS.decode(line.getBytes(UTF_8))))
              .map(request -> predictor.predict(request).score());
      assertThat(scores)
          .containsExactly(
              95.27654358744621,
              38.48733775317669,
              16.059564650058746,
              3.8523802757263184,
              3.2334606647491455);
      assertThat(model.examples()).isEqualTo(5);
    }
  }

  /** Between them they have every kernel, induction, hidden states, edges and a tree of tags. */
  @ParameterizedTest
  @CsvSource({
    "graph, THREADS, 19.80053462088108",
    "tags, TOPICS, 14.798161506652832",
    "induced, EITHER, 10.983656279742718"
  })
  void formatOneOfOtherStructuresScoresAsItDidAndLearnsOn(
      String name, SyntheticTask task, double score) throws IOException {
    try (InputStream file =
        StoredModelTest.class.getResourceAsStream("format-1-" + name + ".model")) {
      Model model = ModelFile.read(file);
      Example first = task.examples(1, 1).get(0);

      assertThat(model.predictor().predict(new Request(first.input())).score()).isEqualTo(score);
      assertThat(model.predictAndLearn(first)).isEqualTo(first.names());
    }
  }
}
