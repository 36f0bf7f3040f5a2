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
    apps.learn(snips(0, examples - 10));
    apps.send(snips(examples - 10, examples - 5));
    apps.publish();
    apps.learn(snips(examples - 5, examples));
    assertThat(apps.served(DEFAULT)).isNull();
  }

  /** Returns what the learner publishes in answer. */
  private List<TestRecord<byte[], byte[]>> requestBase(long version) {
    apps.run(Commands.baseRequest(DEFAULT, version));
    return apps.publish();
  }

  private long missing() {
    return apps.models().missingVersions().get(DEFAULT);
  }

  @Test
  void anIdleLearnerPublishesOneBaseHoweverManyTaggersAsk() {
    missAVersion(15);
    long missing = missing();

    apps.deliver(requestBase(missing));

    assertServes(DEFAULT, offline(snips(0, 15)));
    assertThat(apps.models().missingVersions()).isEmpty();
    assertThat(requestBase(missing)).isEmpty();
  }

  @Test
  void whileTheGateHoldsItIsTheServedVersionThatIsPublishedAgain() {
    apps.setGate(
        new ValidationGate(snips(3000, 3100).stream().map(Samples::example).toList(), 0.05));
    missAVersion(300);
    long served = missing();
    apps.learn(HistoryTest.POISON);
    long missing = missing();

    apps.deliver(requestBase(missing));

    assertServes(DEFAULT, offline(snips(0, 300)));
    assertThat(apps.served(DEFAULT).getVersion()).isEqualTo(served);
    assertThat(requestBase(missing)).isEmpty();
    apps.restartTagger(true);
    assertServes(DEFAULT, offline(snips(0, 300)));
  }

  @Test
  void aVersionThatLacksAPartIsAskedForToo() {
    List<String> examples = Samples.noise(120);
    apps.learn(examples.subList(0, 2));
    apps.send(examples.subList(2, 120));
    List<TestRecord<byte[], byte[]>> parts = apps.publish();
    apps.deliver(parts.subList(1, parts.size()));

    apps.deliver(requestBase(missing()));

    assertServes(DEFAULT, offline(examples));
  }

  @Test
  void anEarlierDeletionDoesNotHideTheGapFromATaggerThatRestarts() {
    apps.learn(snips(0, 5));
    apps.run(LearnerAndTagger.command(CommandKind.DELETE, DEFAULT));
    apps.sync();
    missAVersion(15);

    apps.restartTagger(true);

    assertThat(apps.ask("{\"text\":\"a\"}").getError()).contains("no whole version");
    assertThat(apps.models().missingVersions()).containsKey(DEFAULT);
  }
}
