package io.tagstream.streams.learner;

import static io.tagstream.streams.Samples.emptied;
import static io.tagstream.streams.Samples.json;
import static io.tagstream.streams.Samples.offline;
import static io.tagstream.streams.Samples.snips;
import static io.tagstream.streams.learner.LearnerAndTagger.last;
import static io.tagstream.streams.learner.StoreClient.order;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.avro.internal.Command;
import io.tagstream.avro.internal.CommandKind;
import io.tagstream.avro.internal.Comparison;
import io.tagstream.avro.internal.RebuildProgress;
import io.tagstream.avro.internal.Reply;
import io.tagstream.data.Limits;
import io.tagstream.eval.Evaluation;
import io.tagstream.eval.PairedF1;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.model.training.Model;
import io.tagstream.model.training.ValidationGate;
import io.tagstream.streams.Samples;
import io.tagstream.streams.common.Commands;
import io.tagstream.streams.common.NewModel;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import io.tagstream.vectors.WordIds;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RebuildTest extends ExampleStoreCase {
  private static final List<String> BAD = with("source", "bad", emptied(snips(100, 120)));

  private static List<String> renamed(List<String> records, String old, String name) {
    return records.stream()
        .map(record -> record.replace(json("'label':'%s'", old), json("'label':'%s'", name)))
        .toList();
  }

  @Test
  void aDroppedSourceLeavesNoTraceAndTheSwitchCanBeRolledBack() {
    apps.learn(concat(snips(0, 20), BAD, snips(20, 30)));
    long before = version();

    Reply reply = store().rebuild(DEFAULT, order().setWithoutSources(List.of("bad")), Map.of());

    assertThat(reply.getVersion()).isEqualTo(before + 1);
    assertServes(DEFAULT, offline(snips(0, 30)));
    apps.learn(concat(snips(30, 35), BAD.subList(0, 1)));
    store().rebuild(DEFAULT, order(), Map.of());
    apps.restartLearner(TOPOLOGY);
    apps.sync();
    assertServes(DEFAULT, offline(concat(snips(0, 35), BAD.subList(0, 1))));

    rollBack(before);
    assertServes(DEFAULT, offline(concat(snips(0, 20), BAD, snips(20, 30))));
    assertKeeps(DEFAULT, concat(snips(0, 20), BAD, snips(20, 30)));
  }

  @Test
  void aRenameAppliesToLaterExamplesAndAddsToEarlierOnes() {
    apps.learn(snips(0, 30));

    store().rebuild(DEFAULT, order().setRename("artist=who"), Map.of());
    store().rebuild(DEFAULT, order().setRename("who=name,playlist=name"), Map.of());
    apps.learn(snips(30, 60));
    apps.restartLearner(TOPOLOGY);
    apps.sync();

    assertThat(String.join("", snips(30, 60))).contains("\"artist\"", "\"playlist\"");
    assertServes(
        DEFAULT, offline(renamed(renamed(snips(0, 60), "artist", "name"), "playlist", "name")));
  }

  @Test
  void unlabelledTextComesFirstWheneverItCame() {
    List<String> texts =
        snips(200, 500).stream()
            .map(record -> json("{'unlabelled':true,") + record.substring(1))
            .toList();
    apps.learn(concat(snips(0, 10), texts, snips(10, 20)));

    store().rebuild(DEFAULT, order(), Map.of("step", "0.2"));

    Model expected = new Model(ModelSettings.of(Map.of("step", "0.2")));
    snips(200, 500)
        .forEach(record -> expected.learnUnlabelled(WordIds.of(Samples.example(record).input())));
    assertServes(DEFAULT, Samples.learn(expected, snips(0, 20)));
  }

  @Test
  void anotherLearnerRefusesWhatItCannotLearnAndSaysSo() {
    apps.learn(concat(snips(0, 10), List.of(json("{'tokens':['a','b'],'labels':['O',null]}"))));

    Reply reply = store().rebuild(DEFAULT, order(), Map.of("learner", "hmm"));

    assertServes(DEFAULT, offlineWith(Map.of("learner", "hmm"), snips(0, 10)));
    assertThat(Protocol.REBUILDS.decode(Protocol.bytes(reply.getData())))
        .returns(1L, RebuildProgress::getRefused)
        .extracting(RebuildProgress::getCause)
        .asString()
        .contains("partial labels");
  }

  @Test
  void aRebuildThatWouldLeaveNothingChangesNothing() {
    apps.learn(BAD);

    assertThat(
            store()
                .rebuild(DEFAULT, order().setWithoutSources(List.of("bad")), Map.of())
                .getError())
        .contains("no example could be learned");
    assertServes(DEFAULT, offline(BAD));
  }

  @Test
  void theGateJudgesTheResultUnderItsNewNamesUnlessItIsForced() {
    apps.setGate(new ValidationGate(snips(0, 30).stream().map(Samples::example).toList(), 0.05));
    apps.learn(concat(with("source", "good", snips(0, 30)), with("source", "few", snips(30, 31))));

    assertThat(
            store()
                .rebuild(
                    DEFAULT,
                    order().setRename("artist=a,playlist=b,object_name=c,timeRange=d"),
                    Map.of())
                .getError())
        .isNull();
    assertThat(
            store()
                .rebuild(DEFAULT, order().setWithoutSources(List.of("good")), Map.of())
                .getError())
        .contains("the gate refuses");
    assertThat(apps.served(DEFAULT).getExamples()).isEqualTo(31);

    store().rebuild(DEFAULT, order().setWithoutSources(List.of("good")).setForce(true), Map.of());
    assertThat(apps.served(DEFAULT).getExamples()).isOne();
  }

  @Test
  void aChallengerFollowsWithItsFilterAndIsScoredOnlyOnWhatNeitherHasLearned() {
    Map<String, String> perceptron = Map.of("learner", "perceptron");
    apps.learn(concat(snips(0, 20), BAD));
    store().challenge(DEFAULT, "next", order().setWithoutSources(List.of("bad")), perceptron);
    settle();
    assertServes("next", offlineWith(perceptron, snips(0, 20)));

    apps.learn(concat(snips(20, 40), with("source", "bad", snips(50, 55)), snips(0, 3)));
    settle();

    assertServes("next", offlineWith(perceptron, concat(snips(0, 40), snips(0, 3))));
    Comparison comparison = store().compare("next");
    assertThat(comparison.getExamples()).isEqualTo(20);
    assertThat(new PairedF1(comparison.getTotal()))
        .returns(prequentialF1(offline(concat(snips(0, 20), BAD))), PairedF1::first)
        .returns(prequentialF1(offlineWith(perceptron, snips(0, 20))), PairedF1::second);
    assertThat(comparison.getDisagreements()).isNotEmpty();
  }

  private static double prequentialF1(Model model) {
    Evaluation scores = new Evaluation();
    snips(20, 40).stream()
        .map(Samples::example)
        .forEach(example -> scores.add(example, model.predictAndLearn(example)));
    return scores.total().f1();
  }

  @Test
  void aRenamedChallengerIsComparedUnderTheNewNames() {
    apps.learn(snips(0, 30));
    store()
        .challenge(DEFAULT, "next", order().setRename("artist=who"), Map.of("vectors", "english"));
    settle();

    apps.learn(snips(30, 60));
    settle();

    Comparison comparison = store().compare("next");
    assertThat(comparison.getLabels()).containsKey("who").doesNotContainKey("artist");
    assertThat(new PairedF1(comparison.getTotal()).difference()).isZero();
  }

  @Test
  void aPromotionLosesNoExampleThatCameAfterTheExportAndEndsTheFollowing() {
    apps.learn(concat(snips(0, 20), BAD));
    store().challenge(DEFAULT, "next", order().setWithoutSources(List.of("bad")), Map.of());
    settle();
    apps.learn(snips(20, 25));
    settle();
    Supplier<Reply> promotion = store().exportForPromotion(DEFAULT, "next", false);
    apps.learn(concat(snips(25, 30), BAD));

    assertThat(promotion.get().getError()).isNull();
    apps.learn(snips(30, 35));
    settle();

    assertServes(DEFAULT, offline(snips(0, 35)));
    assertKeeps(DEFAULT, snips(0, 35));
    assertServes("next", offline(snips(0, 30)));
    assertThat(promotion.get().getError()).contains("does not follow");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rollback", "rename", "source"})
  void undoingOrRenamingEndsTheFollowing(String change) {
    apps.learn(snips(0, 20));
    long good = version();
    store().challenge(DEFAULT, "next", order(), Map.of());
    apps.learn(BAD);
    settle();
    store().rebuild(DEFAULT, order(), Map.of("step", "0.2"));
    assertThat(store().page(DEFAULT, false).getState().getChallengers()).hasSize(1);
    Supplier<Reply> promotion = store().exportForPromotion(DEFAULT, "next", true);
    switch (change) {
      case "rollback" -> rollBack(good);
      case "rename" -> store().rebuild(DEFAULT, order().setRename("artist=who"), Map.of());
      default -> store().rebuild(DEFAULT, order().setWithoutSources(List.of("bad")), Map.of());
    }
    assertThat(promotion.get().getError()).contains("does not follow");
  }

  @Test
  void anExampleWithMoreValuesThanAvroInputMayHaveIsRebuiltAndStopsNothing() {
    store().importModel(DEFAULT, offlineWith(Map.of("template", "U00:%x[0,0]"), List.of()));
    String column =
        "[" + String.join(",", Collections.nCopies(Limits.AVRO_VALUES / 100, "'O'")) + "]";
    apps.learn(
        List.of(
            json(
                "{'tokens':%1$s,'columns':[%2$s],'labels':%1$s}"
                    .formatted(column, String.join(",", Collections.nCopies(99, column))))));
    assertThat(store().kept(DEFAULT, false)).hasSize(1);
    assertThat(store().rebuild(DEFAULT, order(), Map.of()).getError()).isNull();
    store().challenge(DEFAULT, "next", order(), Map.of());
    settle();
    apps.learn(snips(0, 2));
    settle();
    assertThat(apps.served("next").getExamples()).isEqualTo(2);
  }

  @Test
  void forgettingReachesAChallenger() {
    apps.learn(concat(snips(0, 5), BAD, with("id", "a", snips(5, 6))));
    store().challenge(DEFAULT, "next", order(), Map.of());
    settle();

    apps.learn(List.of(json("{'forget':true,'id':'a'}"), json("{'forget':true,'source':'bad'}")));
    settle();

    assertKeeps("next", snips(0, 5));
  }

  @Test
  void aDeletedChallengerStaysDeleted() {
    apps.learn(snips(0, 5));
    store().challenge(DEFAULT, "next", order(), Map.of());
    settle();
    apps.send(snips(5, 10));

    apps.run(Commands.delete("next"));
    apps.learn(snips(10, 15));
    settle();

    assertThat(apps.served("next")).isNull();
    assertThat(store().page(DEFAULT, false).getState().getChallengers()).isEmpty();
    assertThat(apps.learner().written(Topic.DEAD_LETTERS)).isEmpty();
  }

  /** Crashes come at any point: while examples are copied, rebuilt, sent on, or promoted. */
  @ParameterizedTest
  @ValueSource(longs = {0, 1, 2, 3})
  void throughCrashesEachExampleIsKeptCopiedAndScoredOnce(long seed) {
    try (SimulatedLearner learner = new SimulatedLearner(seed)) {
      StoreClient client = learner.client();
      Consumer<List<String>> teach =
          examples -> {
            examples.forEach(example -> learner.send(DEFAULT, example));
            learner.run(Commands.barrier(Commands.newId(), DEFAULT));
          };
      teach.accept(concat(snips(0, 150), BAD));
      untilDone(() -> client.rebuild(DEFAULT, order().setWithoutSources(List.of("bad")), Map.of()));
      client.challenge(DEFAULT, "next", order(), Map.of("step", "0.2"));
      teach.accept(snips(150, 170));
      learner.run(Commands.barrier(Commands.newId(), "next"));
      Supplier<Reply> promotion = client.exportForPromotion(DEFAULT, "next", false);
      teach.accept(snips(170, 180));
      untilDone(promotion);
      teach.accept(snips(180, 190));
      learner.run(Commands.barrier(Commands.newId(), "next"));

      apps.deliver(
          learner.written(Topic.WEIGHTS).stream()
              .map(part -> new TestRecord<>(part.key(), part.value()))
              .toList());

      assertThat(learner.crashes()).isPositive();
      assertServes(DEFAULT, offlineWith(Map.of("step", "0.2"), snips(0, 190)));
      assertThat(client.hashes(DEFAULT, false)).isEqualTo(StoreClient.hashes(snips(0, 190)));
      assertThat(client.hashes("next", false)).isEqualTo(StoreClient.hashes(snips(0, 180)));
      assertThat(client.compare("next").getExamples())
          .isEqualTo(
              StoreClient.hashes(snips(0, 180)).stream().distinct().count()
                  - StoreClient.hashes(snips(0, 150)).stream().distinct().count());
    }
  }

  /** A command that crashes interrupt too often is refused, and is given again. */
  private static void untilDone(Supplier<Reply> command) {
    for (Reply reply = command.get(); reply.getError() != null; reply = command.get()) {
      assertThat(reply.getError()).contains("3 times");
    }
  }

  @Test
  void aRebuildGoesOnFromWhatItSavedHoweverOftenItIsInterrupted() {
    try (SimulatedLearner learner = new SimulatedLearner(1)) {
      learner.stopCrashing();
      snips(0, 1_500).forEach(example -> learner.send(DEFAULT, example));
      Command rebuild =
          learner
              .client()
              .stage(
                  "r",
                  CommandKind.REBUILD,
                  DEFAULT,
                  order().build(),
                  NewModel.of(Map.of("learner", "perceptron"))::write);
      learner.send(rebuild);

      for (int crash = 1; crash <= 4; crash++) {
        double share = 0.2 * crash;
        learner.runUntil(
            () ->
                learner.replies(rebuild).stream().anyMatch(reply -> reply.getProgress() >= share));
        learner.crash();
      }
      learner.run(Commands.barrier("done", DEFAULT));

      assertThat(last(learner.replies(rebuild)).getError()).isNull();
      apps.deliver(
          learner.written(Topic.WEIGHTS).stream()
              .map(part -> new TestRecord<>(part.key(), part.value()))
              .toList());
      assertServes(DEFAULT, offlineWith(Map.of("learner", "perceptron"), snips(0, 1_500)));
      assertThat(learner.committedKeys()).noneMatch(key -> key.startsWith("rebuild/"));
    }
  }
}
