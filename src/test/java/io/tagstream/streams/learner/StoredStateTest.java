package io.tagstream.streams.learner;

import static io.tagstream.streams.learner.LearnerAndTagger.command;
import static io.tagstream.streams.learner.LearnerAndTagger.last;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.internal.Command;
import io.tagstream.avro.internal.CommandKind;
import io.tagstream.avro.internal.ModelDescription;
import io.tagstream.streams.Samples;
import io.tagstream.streams.common.ChecksummedCodec;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import java.io.IOException;
import java.io.InputStream;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;

/**
 * A learner's store and a weights topic from the first release, which must never be rewritten. The
 * model learned three versions, of 1, 2 and 3 examples, and journalled a fourth example.
 */
class StoredStateTest extends LearnerAndTaggerCase {
  private static final String REQUEST = Samples.json("{'text':'to Rome'}");

  /** Lines of a key and its value in Base64. */
  private static Map<String, byte[]> golden(String name) throws IOException {
    Map<String, byte[]> entries = new LinkedHashMap<>();
    try (InputStream in =
        StoredStateTest.class.getResourceAsStream("/io/tagstream/streams/" + name)) {
      new String(in.readAllBytes(), UTF_8)
          .lines()
          .map(line -> line.split(" "))
          .forEach(entry -> entries.put(entry[0], Base64.getDecoder().decode(entry[1])));
    }
    return entries;
  }

  @Test
  void theWeightsTopicIsServedAsItWas() throws IOException {
    golden("weights-1.txt")
        .forEach(
            (key, value) -> apps.deliver(List.of(new TestRecord<>(key.getBytes(UTF_8), value))));

    assertThat(apps.ask(REQUEST))
        .extracting(
            PredictionRecord::getVersion, PredictionRecord::getLabels, PredictionRecord::getScore)
        .containsExactly(3L, List.of("O", "B-city"), 9.545206874608994);
  }

  @Test
  void theSnapshotJournalAndVersionsOpenWhole() throws IOException {
    apps.restartLearner(TOPOLOGY, golden("store-1.txt"));
    apps.sync();
    assertThat(apps.served(DEFAULT))
        .extracting(ModelDescription::getVersion, ModelDescription::getExamples)
        .containsExactly(4L, 4L);

    Command rollback = command(CommandKind.ROLLBACK, DEFAULT);
    rollback.setNumber(2);
    assertThat(last(apps.run(rollback)).getError()).isNull();
    apps.sync();
    assertThat(apps.served(DEFAULT).getExamples()).isEqualTo(2);
    assertThat(apps.learner().written(Topic.DEAD_LETTERS)).isEmpty();
  }

  @Test
  void aJournalEntryThatIsDamagedOrOfALaterFormatIsRefusedByName() throws IOException {
    byte[] entry = golden("store-1.txt").get("journal/default/0000000000000001");
    entry[entry.length / 2] ^= 1;
    byte[] later =
        new ChecksummedCodec<>(Command::new, "other").encode(command(CommandKind.LIST, ""));

    assertThatThrownBy(() -> Protocol.ROUTED.decode(entry))
        .hasMessageContaining("journal entry is damaged");
    assertThatThrownBy(() -> Protocol.ROUTED.decode(later)).hasMessageContaining("later release");
  }
}
