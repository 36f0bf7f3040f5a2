package io.tagstream.streams.learner;

import static io.tagstream.streams.Samples.offline;
import static io.tagstream.streams.Samples.snips;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.avro.internal.Command;
import io.tagstream.avro.internal.CommandKind;
import io.tagstream.avro.internal.Reply;
import io.tagstream.model.training.ModelFile;
import io.tagstream.streams.Samples;
import io.tagstream.streams.common.Commands;
import io.tagstream.streams.common.Parts;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** No one record, and no one model, may keep the learner down. */
class WorkerFailureTest {
  private static final Runnable OUT_OF_MEMORY =
      () -> {
        throw new OutOfMemoryError();
      };

  /** Ends a turn with no word to the stream thread, as the death of the process does. */
  private static final Runnable KILL =
      () -> {
        throw new CancellationException();
      };

  private final MockLearner learner = new MockLearner();

  @BeforeEach
  void teach() {
    learner.send(snips(0, 10));
  }

  private static Command command(CommandKind kind, long number) {
    Command command = LearnerAndTagger.command(kind, LearnerAndTaggerCase.DEFAULT);
    command.setNumber(number);
    return command;
  }

  private String error(CommandKind kind, long number) {
    return error(command(kind, number));
  }

  private String error(Command command) {
    return LearnerAndTagger.last(learner.run(command)).getError();
  }

  private Command stagedImport() {
    return stagedImport(LearnerAndTaggerCase.DEFAULT, snips(50, 52));
  }

  private Command stagedImport(String model, List<String> examples) {
    String id = Commands.newId();
    Parts.Written file =
        Parts.write(
            out -> ModelFile.write(offline(examples), out),
            (index, part, last) -> learner.run(Commands.part(id, model, index, part)));
    return Commands.afterParts(id, CommandKind.IMPORT, model, file.parts());
  }

  private void assertHasLearned(List<String> examples) throws IOException {
    assertThat(learner.checksum()).isEqualTo(offline(examples).summary().checksum());
    assertThat(learner.written(Topic.DEAD_LETTERS)).isEmpty();
  }

  private void suspend() {
    learner.failNextRestore(OUT_OF_MEMORY);
    learner.restart();
  }

  @Test
  void aCommandThatExhaustsTheHeapIsRefusedOnceAndChangesNothing() throws IOException {
    learner.failSnapshots(OUT_OF_MEMORY);
    assertThat(error(stagedImport())).contains("ran out of memory", "unchanged");

    learner.send(snips(10, 20));
    learner.restart();
    assertThat(learner.written(Topic.REPLIES)).isEmpty();
    assertHasLearned(snips(0, 20));
  }

  @Test
  void aFirstBaseThatIsGivenUpIsTombstonedAndItsKeysAreNotUsedAgain() {
    Command large = stagedImport("new", Samples.noise(40));
    // The first part of the base is committed, and the second ends the process.
    learner.failCheckpointsAfter(1, KILL);
    learner.run(large);
    learner.heal();
    learner.failSnapshots(OUT_OF_MEMORY);
    learner.restart();
    assertThat(learner.replies(large).get(0).getError()).contains("unchanged");
    assertThat(learner.tombstones()).contains(Protocol.weightsKey("new", 0));

    learner.heal();
    learner.restart();
    assertThat(error(stagedImport("new", snips(0, 1)))).isNull();
    assertThat(error(Commands.delete("new"))).isNull();
    assertThat(learner.tombstones())
        .contains(Protocol.weightsKey("new", 1))
        .doesNotContain(Protocol.weightsKey("new", 0));
  }

  @Test
  void soIsOneThatMeetsABug() throws IOException {
    learner.failSnapshots(
        () -> {
          throw new IllegalStateException("a bug");
        });

    assertThat(error(CommandKind.ROLLBACK, 1)).contains("a bug");

    assertHasLearned(snips(0, 10));
  }

  @Test
  void aCommandThatKillsTheProcessIsGivenUpAfterThreeAttempts() throws IOException {
    learner.failSnapshots(KILL);
    Command deadly = stagedImport();
    learner.run(deadly);
    learner.send(snips(10, 20));
    learner.restart();
    learner.restart();
    assertThat(learner.replies(deadly)).isEmpty();

    learner.restart();

    assertThat(learner.replies(deadly))
        .singleElement()
        .extracting(Reply::getError)
        .asString()
        .contains("3 times");
    assertHasLearned(snips(0, 20));
  }

  @Test
  void aModelThatCannotBeRestoredKeepsItsExamplesForTheNextTry() throws IOException {
    suspend();
    learner.send(snips(10, 20));

    assertThat(error(CommandKind.BARRIER, 0)).contains("is suspended", "ran out of memory");
    assertThat(error(CommandKind.EXPORT, 0)).contains("is suspended");
    assertThat(learner.written(Topic.METRICS))
        .extracting(metric -> Protocol.METRICS.decode(metric).getKind())
        .containsExactly("suspended");

    learner.advance(LearnerProcessor.SUSPENDED_FOR);
    assertHasLearned(snips(0, 20));
  }

  @Test
  void aSuspendedModelCanBeDeleted() throws IOException {
    suspend();
    learner.send(snips(10, 20));

    assertThat(error(CommandKind.DELETE, 0)).isNull();

    learner.send(snips(20, 30));
    assertHasLearned(snips(20, 30));
    learner.restart();
    assertHasLearned(snips(20, 30));
  }

  @Test
  void aSuspendedModelCanBeRolledBack() throws IOException {
    suspend();
    learner.send(snips(10, 20));
    learner.failSnapshots(OUT_OF_MEMORY);
    assertThat(error(CommandKind.ROLLBACK, 1)).contains("ran out of memory");
    learner.heal();

    assertThat(error(CommandKind.ROLLBACK, 1)).isNull();

    learner.send(snips(1, 5));
    learner.restart();
    assertHasLearned(snips(0, 5));
  }
}
