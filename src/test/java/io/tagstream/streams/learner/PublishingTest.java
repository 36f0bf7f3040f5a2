package io.tagstream.streams.learner;

import static io.tagstream.streams.Samples.json;
import static io.tagstream.streams.Samples.noise;
import static io.tagstream.streams.Samples.offline;
import static io.tagstream.streams.Samples.snips;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.internal.VersionKind;
import io.tagstream.avro.internal.WeightsPart;
import io.tagstream.streams.Samples;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.tagger.WeightsProcessor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;

class PublishingTest extends LearnerAndTaggerCase {
  private static final String REQUEST = json("{'text':'play some jazz'}");
  private static final List<String> EXAMPLES = noise(120);

  private static WeightsPart part(TestRecord<byte[], byte[]> record) {
    return Protocol.WEIGHTS.decode(record.value());
  }

  /** What compaction leaves of the weights topic. */
  private List<TestRecord<byte[], byte[]>> compacted() {
    Map<String, TestRecord<byte[], byte[]>> live = new LinkedHashMap<>();
    for (TestRecord<byte[], byte[]> record : pipeline.learner().written(Topic.WEIGHTS)) {
      live.put(new String(record.key(), UTF_8), record);
    }
    return live.values().stream().filter(record -> record.value() != null).toList();
  }

  private void teachInSteps() {
    for (int from = 0; from < EXAMPLES.size(); from += 10) {
      pipeline.teach(EXAMPLES.subList(from, from + 10));
    }
  }

  @Test
  void halfAVersionIsNeverServed() {
    pipeline.teach(EXAMPLES.subList(0, 2));
    // First changes, then the base that they make due.
    for (List<String> stretch : List.of(EXAMPLES.subList(2, 119), EXAMPLES.subList(119, 120))) {
      PredictionRecord before = pipeline.ask(REQUEST);
      pipeline.send(stretch);
      List<TestRecord<byte[], byte[]>> parts =
          pipeline.publish().stream().filter(record -> record.value() != null).toList();
      assertThat(parts).hasSizeGreaterThan(1);

      for (TestRecord<byte[], byte[]> part : parts) {
        assertThat(pipeline.ask(REQUEST)).isEqualTo(before);
        pipeline.deliver(List.of(part));
      }

      assertThat(pipeline.ask(REQUEST).getVersion()).isEqualTo(before.getVersion() + 1);
    }
    assertServes(DEFAULT, offline(EXAMPLES));
  }

  @Test
  void aTaggerThatRestartsWithinAVersionCompletesIt() {
    pipeline.teach(EXAMPLES.subList(0, 2));
    pipeline.send(EXAMPLES.subList(2, 120));
    List<TestRecord<byte[], byte[]>> parts = pipeline.publish();
    pipeline.deliver(parts.subList(0, 1));

    pipeline.restartTagger(true);

    assertServes(DEFAULT, offline(EXAMPLES.subList(0, 2)));
    pipeline.deliver(parts.subList(1, parts.size()));
    assertServes(DEFAULT, offline(EXAMPLES));
  }

  @Test
  void aNewBaseTombstonesAllBeforeIt() {
    teachInSteps();

    List<WeightsPart> live = compacted().stream().map(PublishingTest::part).toList();
    assertThat(live.get(0).getVersion()).isGreaterThan(1);
    assertThat(live)
        .filteredOn(part -> part.getKind() == VersionKind.BASE && part.getIndex() == 0)
        .containsExactly(live.get(0));
    assertThat(pipeline.tagger().store(WeightsProcessor.STORE)).hasSameSizeAs(live);
  }

  @Test
  void aNewTaggerNeedsOnlyWhatCompactionLeaves() {
    teachInSteps();

    pipeline.restartTagger(false);
    pipeline.deliver(compacted());

    assertServes(DEFAULT, offline(EXAMPLES));
  }

  @Test
  void changesWhoseBaseWasCompactedAwayWaitForTheNextBase() {
    pipeline.send(snips(0, 10));
    List<TestRecord<byte[], byte[]>> all = pipeline.publish();
    pipeline.deliver(all.subList(1, all.size()));
    assertThat(pipeline.ask(REQUEST).getError()).contains("no whole version");

    pipeline.restartLearner(WIRING);
    pipeline.settle();

    assertServes(DEFAULT, offline(snips(0, 10)));
  }

  @Test
  void aReplayedTopicNeverTakesTheVersionBack() {
    pipeline.teach(snips(0, 10));
    PredictionRecord latest = pipeline.ask(REQUEST);

    for (TestRecord<byte[], byte[]> again : pipeline.learner().written(Topic.WEIGHTS)) {
      pipeline.deliver(List.of(again));
      assertThat(pipeline.ask(REQUEST)).isEqualTo(latest);
    }
  }

  @Test
  void partsThatComeAgainAfterACrashAreNotStoredAgain() {
    teachInSteps();
    pipeline.restartTagger(true);

    pipeline.deliver(
        pipeline.learner().written(Topic.WEIGHTS).stream()
            .filter(record -> record.value() != null)
            .toList());

    assertThat(pipeline.tagger().store(WeightsProcessor.STORE)).hasSameSizeAs(compacted());
    pipeline.restartTagger(true);
    assertServes(DEFAULT, offline(EXAMPLES));
  }

  @Test
  void aStoreThatIsWipedUnderServedModelsIsFilledAgain() {
    pipeline.teach(snips(0, 10));

    pipeline.wipeTagger();
    pipeline.deliver(compacted());

    pipeline.restartTagger(true);
    assertServes(DEFAULT, offline(snips(0, 10)));
  }

  @Test
  void strayRecordsOnTheWeightsTopicAreIgnored() {
    pipeline.teach(snips(0, 10));

    pipeline.deliver(
        List.of(
            LearnerAndTagger.record("no key"),
            new TestRecord<>("stray".getBytes(UTF_8), new byte[] {1}),
            new TestRecord<>(Protocol.weightsKey(DEFAULT, 99).getBytes(UTF_8), new byte[] {1})));
    pipeline.restartTagger(true);

    assertServes(DEFAULT, offline(snips(0, 10)));
  }

  @Test
  void aTaggerThatMissesAVersionDoesNotGoOnWithTheOldOne() {
    pipeline.teach(Samples.snips(0, 5));
    pipeline.send(Samples.snips(5, 10));
    pipeline.publish();

    pipeline.teach(Samples.snips(10, 15));

    assertThat(pipeline.ask(Samples.json("{'text':'a'}")).getError()).contains("no whole version");
    pipeline.restartLearner(WIRING);
    pipeline.settle();
    assertServes(DEFAULT, Samples.offline(Samples.snips(0, 15)));
  }
}
