package io.tagstream.streams.learner;

import static io.tagstream.streams.Samples.offline;
import static io.tagstream.streams.Samples.snips;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.avro.internal.CommandKind;
import io.tagstream.model.training.ValidationGate;
import io.tagstream.streams.Samples;
import io.tagstream.streams.common.Commands;
import java.util.List;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;

/** A tagger that has missed a version, and a learner with nothing new to publish. */
class VersionGapTest extends LearnerAndTaggerCase {
  private void missAVersion(int examples) {
    pipeline.teach(snips(0, examples - 10));
    pipeline.send(snips(examples - 10, examples - 5));
    pipeline.publish();
    pipeline.teach(snips(examples - 5, examples));
    assertThat(pipeline.served(DEFAULT)).isNull();
  }

  /** Returns what the learner publishes in answer. */
  private List<TestRecord<byte[], byte[]>> requestBase(long version) {
    pipeline.run(Commands.baseRequest(DEFAULT, version));
    return pipeline.publish();
  }

  private long missing() {
    return pipeline.models().missingVersions().get(DEFAULT);
  }

  @Test
  void anIdleLearnerPublishesOneBaseHoweverManyTaggersAsk() {
    missAVersion(15);
    long missing = missing();

    pipeline.deliver(requestBase(missing));

    assertServes(DEFAULT, offline(snips(0, 15)));
    assertThat(pipeline.models().missingVersions()).isEmpty();
    assertThat(requestBase(missing)).isEmpty();
  }

  @Test
  void whileTheGateHoldsItIsTheServedVersionThatIsPublishedAgain() {
    pipeline.setGate(
        new ValidationGate(snips(3000, 3100).stream().map(Samples::example).toList(), 0.05));
    missAVersion(300);
    long served = missing();
    pipeline.teach(HistoryTest.POISON);
    long missing = missing();

    pipeline.deliver(requestBase(missing));

    assertServes(DEFAULT, offline(snips(0, 300)));
    assertThat(pipeline.served(DEFAULT).getVersion()).isEqualTo(served);
    assertThat(requestBase(missing)).isEmpty();
    pipeline.restartTagger(true);
    assertServes(DEFAULT, offline(snips(0, 300)));
  }

  @Test
  void aVersionThatLacksAPartIsAskedForToo() {
    List<String> examples = Samples.noise(120);
    pipeline.teach(examples.subList(0, 2));
    pipeline.send(examples.subList(2, 120));
    List<TestRecord<byte[], byte[]>> parts = pipeline.publish();
    pipeline.deliver(parts.subList(1, parts.size()));

    pipeline.deliver(requestBase(missing()));

    assertServes(DEFAULT, offline(examples));
  }

  @Test
  void anEarlierDeletionDoesNotHideTheGapFromATaggerThatRestarts() {
    pipeline.teach(snips(0, 5));
    pipeline.run(LearnerAndTagger.command(CommandKind.DELETE, DEFAULT));
    pipeline.settle();
    missAVersion(15);

    pipeline.restartTagger(true);

    assertThat(pipeline.ask("{\"text\":\"a\"}").getError()).contains("no whole version");
    assertThat(pipeline.models().missingVersions()).containsKey(DEFAULT);
  }
}
