package io.tagstream.streams.learner;

import static io.tagstream.streams.Samples.json;
import static io.tagstream.streams.learner.LearnerAndTagger.command;
import static io.tagstream.streams.learner.LearnerAndTagger.last;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.Released;
import io.tagstream.avro.MetricRecord;
import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.internal.Command;
import io.tagstream.avro.internal.CommandKind;
import io.tagstream.avro.internal.ModelDescription;
import io.tagstream.avro.internal.Reply;
import io.tagstream.data.Example;
import io.tagstream.model.training.ValidationGate;
import io.tagstream.streams.Samples;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.tagger.WeightsProcessor;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The learner and the tagger go on from the released stores and topics. {@link Released} says how
 * to record a later release.
 */
class ReleasedLearnerTest extends LearnerAndTaggerCase {
  private static String trip(String model, String word, String label) {
    return json("{'model':'%s','tokens':['to','%s'],'labels':['O','%s']}", model, word, label);
  }

  private static ValidationGate gate(String... trusted) {
    List<Example> examples = Stream.of(trusted).map(Samples::json).map(Samples::example).toList();
    return new ValidationGate(examples, 0.05);
  }

  private void readWeights(String file) throws IOException {
    apps.deliver(
        Released.records(file).stream()
            .map(part -> new TestRecord<>(part.key, part.value))
            .toList());
  }

  /** As in an upgrade, the tagger holds the released weights before the learner starts. */
  private void upgrade() throws IOException {
    readWeights("weights-topic.jsonl");
    apps.setGate("gated", gate(trip("gated", "Oslo", "B-city"), trip("gated", "Rome", "B-city")));
    apps.restartLearner(TOPOLOGY, Released.records("learner-store.jsonl"), Released.CLOCK);
    apps.sync();
  }

  /** The served model's count of examples, and its checksum. */
  private String served(String name) {
    ModelDescription model = apps.served(name);
    return model == null ? "none" : model.getExamples() + " " + model.getChecksum();
  }

  private Reply order(CommandKind kind, String model, long number) {
    Command command = command(kind, model);
    command.setNumber(number);
    Reply reply = last(apps.run(command));
    apps.sync();
    return reply;
  }

  private List<String> versionsBefore(String model, long bound) {
    return order(CommandKind.VERSIONS, model, bound).getVersions().stream()
        .map(
            version ->
                "%s at %s: %s examples, score %s, trusted %s, %s%s"
                    .formatted(
                        version.getVersion(),
                        version.getTimestamp(),
                        version.getExamples(),
                        version.getScore(),
                        version.getTrustedScore(),
                        version.getCause(),
                        version.getHeld() ? ", held" : ""))
        .toList();
  }

  /** The id of each of the learner's replies, with its error. */
  private List<String> replies() {
    return apps.learner().written(Topic.REPLIES).stream()
        .map(record -> Protocol.REPLIES.decode(record.value()))
        .map(reply -> reply.getId() + ": " + (reply.getError() == null ? "ok" : reply.getError()))
        .toList();
  }

  private List<String> stored(String prefix) {
    return apps.learner().store(ModelStore.NAME).keySet().stream()
        .filter(key -> key.startsWith(prefix))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTaggerServesTheWeightsFromTheTopicOrFromItsStore(boolean fromStore) throws IOException {
    if (fromStore) {
      apps.restartTagger(Released.records("tagger-store.jsonl"));
    } else {
      readWeights("weights-topic.jsonl");
    }

    assertThat(apps.models().list())
        .map(model -> model.getName() + " " + model.getVersion() + "/" + model.getLearnedVersion())
        .containsExactly("busy 2/2", "cities 7/7", "gated 2/3");
    assertThat(Stream.of("busy", "cities", "gated").map(this::served))
        .containsExactly(
            "2 cf219c900fc880652029e210f3ceb054",
            "5 8d49ce5d41964002b804da5d60741b40",
            "2 d63e280bb2e67e127b6a58ac33f3d024");
    assertThat(apps.ask(json("{'model':'cities','text':'to Bonn'}")))
        .extracting(PredictionRecord::getLabels, PredictionRecord::getScore)
        .containsExactly(List.of("O", "B-city"), 7.5754996836185455);
  }

  @Test
  void aModelIsRestoredAndLearnsOn() throws IOException {
    upgrade();
    assertThat(apps.served("cities").getVersion()).isEqualTo(8);
    assertThat(served("cities")).isEqualTo("5 8d49ce5d41964002b804da5d60741b40");

    apps.learn(List.of(trip("cities", "Kyiv", "B-city")));

    assertThat(served("cities")).isEqualTo("6 a67dfe3e1a8d31877027f51b705ad07b");
    assertThat(apps.metrics())
        .filteredOn(metric -> metric.getModel().equals("cities"))
        .as("only the new example is scored")
        .map(MetricRecord::getWindow)
        .containsExactly(1);
  }

  @Test
  void theReleasedWeightsAreTombstonedOnceANewBaseIsOut() throws IOException {
    upgrade();

    assertThat(apps.tagger().store(WeightsProcessor.STORE).keySet())
        .filteredOn(key -> key.startsWith("cities/"))
        .containsExactly("cities/0000000000000007");
  }

  @Test
  void everyVersionIsListed() throws IOException {
    upgrade();

    assertThat(versionsBefore("cities", 8))
        .containsExactly(
            "7 at 1768478391400: 5 examples, score 0.752337388716612, trusted null, examples",
            "6 at 1768478391200: 5 examples, score 0.752337388716612, trusted null, examples",
            "5 at 1768478391000: 4 examples, score 0.6688851728909939, trusted null, examples",
            "4 at 1768478390800: 3 examples, score 0.5018742099727824, trusted null, configure step",
            "3 at 1768478390600: 3 examples, score 0.5018742099727824, trusted null, examples",
            "2 at 1767873590200: 2 examples, score 0.0, trusted null, examples",
            "1 at 1767873590000: 1 examples, score 0.0, trusted null, first example");
  }

  /** Versions 1 and 2 are of one closed generation, 3 of another, and the rest of the open one. */
  @ParameterizedTest
  @CsvSource({
    "1, 1 7572ea4a43d29fd419a1be067cf3b6c2",
    "2, 2 30a56076e28298b21914fa0d16eea478",
    "3, 3 fa328c6b84b7b542feed25efc565fa34",
    "4, 3 fa328c6b84b7b542feed25efc565fa34",
    "6, 5 8d49ce5d41964002b804da5d60741b40"
  })
  void aRollbackReachesEveryGeneration(long version, String expected) throws IOException {
    upgrade();

    assertThat(order(CommandKind.ROLLBACK, "cities", version).getError()).isNull();

    assertThat(served("cities")).isEqualTo(expected);
  }

  @Test
  void closedGenerationsExpire() throws IOException {
    upgrade();
    apps.learner().advance(Duration.ofDays(6));
    assertThat(versionsBefore("cities", 5)).hasSize(4);

    apps.learner().advance(Duration.ofDays(1));

    assertThat(versionsBefore("cities", 5)).hasSize(1);
    assertThat(stored("journal/cities/")).first().isEqualTo("journal/cities/0000000000000004");
  }

  @Test
  void aHeldModelStaysHeldUntilItRecovers() throws IOException {
    upgrade();
    assertThat(apps.served("gated"))
        .extracting(ModelDescription::getVersion, ModelDescription::getLearnedVersion)
        .containsExactly(2L, 4L);
    assertThat(versionsBefore("gated", 4))
        .containsExactly(
            "3 at 1768478392600: 8 examples, score 0.3985437539753854, trusted 0.0, examples, held",
            "2 at 1768478392200: 2 examples, score 0.6677768503118585, trusted 1.0, examples",
            "1 at 1768478391600: 1 examples, score 0.0, trusted 1.0, first example");

    for (int round = 0; round < 20; round++) {
      apps.learn(List.of(trip("gated", "Oslo", "B-city"), trip("gated", "Rome", "B-city")));
    }

    assertThat(served("gated")).isEqualTo("48 12b396abc678fcd3816687da01b1ef92");
  }

  /** The checkpoint holds this number. With another, the gate would forget its best score. */
  @Test
  void aGateKnowsItsTrustedExamplesAgain() {
    ValidationGate gate =
        gate(
            "{'tokens':['a','b'],'edges':[{'from':1,'to':0,'type':'reply'}],'labels':['x','y']}",
            "{'text':'a','tags':['x'],'covers':['x','y'],'context':{'app':'web'}}",
            "{'tokens':['a'],'columns':[['N']],'features':[{'x':1.5}],'labels':['x']}");

    assertThat(gate.fingerprint()).isEqualTo(1245328391617244599L);
  }

  @Test
  void aDeletedModelStaysDeletedAndItsNameGoesOnFromItsLastVersion() throws IOException {
    upgrade();
    assertThat(served("deleted")).isEqualTo("none");

    apps.learn(List.of(trip("deleted", "Rome", "B-city")));

    assertThat(apps.served("deleted"))
        .extracting(ModelDescription::getVersion, ModelDescription::getExamples)
        .containsExactly(3L, 1L);
  }

  @Test
  void theCommandsAndExamplesThatWaitedInTheJournalAreCarriedOut() throws IOException {
    upgrade();

    assertThat(replies()).containsExactly("rollback: ok", "configure: ok");
    assertThat(apps.served("busy").getSettings()).containsEntry("step", "0.1");
    assertThat(served("busy")).isEqualTo("2 c4f6fcdaab653177e51ec7c7c413bcd3");
    assertThat(apps.learner().written(Topic.DEAD_LETTERS))
        .map(
            letter ->
                List.of(
                    new String(letter.key(), UTF_8),
                    new String(letter.value(), UTF_8),
                    Protocol.header(letter.headers(), "trace")))
        .containsExactly(List.of("k", json("{'model':'busy','tokens':['a'],'labels':[]}"), "t1"));
  }

  @Test
  void recordsInFlightAreTakenAndCompleteAStagedImport() throws IOException {
    upgrade();

    apps.learner().pipeRepartitioned("by-model", Released.records("by-model-topic.jsonl"));
    apps.sync();

    assertThat(replies()).endsWith("import: ok", "barrier: ok");
    assertThat(Stream.of("cities", "imported").map(this::served))
        .containsExactly(
            "6 a67dfe3e1a8d31877027f51b705ad07b", "5 3f77f415a9a8838ee0f00fa9b15d1964");
    assertThat(stored("staged/")).isEmpty();
  }

  @Test
  void aBaseAndASnapshotOfSeveralPartsOpenWhole() throws IOException {
    readWeights("large-weights-topic.jsonl.gz");
    assertThat(served("large")).isEqualTo("1 8c8d84c488056fd10d4c03214cc7c070");

    apps.restartLearner(TOPOLOGY, Released.records("large-learner-store.jsonl.gz"), Released.CLOCK);
    apps.sync();
    apps.learn(List.of(trip("large", "Rome", "B-city")));

    assertThat(served("large")).isEqualTo("2 423fd6aae44d0b0e9a418b701fb8ac8b");
  }
}
