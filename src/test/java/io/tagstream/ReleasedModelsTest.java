package io.tagstream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tagstream.avro.PredictionRecord;
import io.tagstream.io.Records;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Released model files answer, and learn on, to the same bits as they did. {@link Released} says
 * how to record a later release.
 */
class ReleasedModelsTest {
  /** A model file, and what the release made of it. */
  record Recorded(
      String file,
      String checksum,
      JsonNode request,
      List<String> labels,
      List<String> tags,
      double score,
      double confidence,
      List<JsonNode> furtherExamples,
      String furtherChecksum) {
    @Override
    public String toString() {
      return file;
    }
  }

  static List<Recorded> models() throws IOException {
    return Released.values("models.jsonl", Recorded.class);
  }

  private static byte[] bytes(JsonNode json) {
    return json.toString().getBytes(UTF_8);
  }

  @ParameterizedTest
  @MethodSource("models")
  void itAnswersAsItDid(Recorded model) throws IOException {
    SequenceTagger tagger = SequenceTagger.load(Released.file(model.file));

    assertThat(tagger.tag(Records.REQUESTS.decode(bytes(model.request))))
        .as(model.file)
        .extracting(
            PredictionRecord::getLabels,
            PredictionRecord::getTags,
            PredictionRecord::getScore,
            PredictionRecord::getConfidence)
        .containsExactly(model.labels, model.tags, model.score, model.confidence);
  }

  @ParameterizedTest
  @MethodSource("models")
  void itLearnsOnAsItDid(Recorded model) throws IOException {
    Trainer trainer = Trainer.load(Released.file(model.file));
    assertThat(trainer.checksum()).as(model.file).isEqualTo(model.checksum);

    model.furtherExamples.forEach(json -> trainer.learn(Records.EXAMPLES.decode(bytes(json))));

    assertThat(trainer.checksum()).as(model.file).isEqualTo(model.furtherChecksum);
  }
}
