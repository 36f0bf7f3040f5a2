package io.tagstream.streams.learner;

import io.tagstream.avro.internal.Command;
import io.tagstream.avro.internal.Reply;
import io.tagstream.avro.internal.Routed;
import io.tagstream.data.Refusal;
import io.tagstream.streams.common.Commands;
import io.tagstream.streams.common.Heap;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.SourceRecord;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The stream thread's side of one model: it appends to the journal, and prepares the worker's
 * turns.
 */
final class ModelSlot {
  private static final Logger LOG = LoggerFactory.getLogger(ModelSlot.class);

  private final String model;
  private final LearnerTask task;
  private final ModelStore store;
  private ModelWorker worker;
  private long workerStartedAt;
  private long journalEnd;

  /** How many journal entries the next turn is offered. */
  private long turnSize = 1_000;

  private long publishedAt;
  private long versionBeforeTurn;

  /** When a part was last staged; negative if none is. */
  private long stagedAt;

  private boolean running;
  private boolean cleanUpDue;

  ModelSlot(String model, LearnerTask task) {
    this.model = model;
    this.task = task;
    this.store = new ModelStore(task.store(), model);
    Checkpoint checkpoint = store.readCheckpoint();
    journalEnd =
        store.end(
            EntryKind.JOURNAL, Math.max(checkpoint.position(), checkpoint.scores().reported()));
    stagedAt = store.end(EntryKind.STAGED, 0) > 0 ? now() : -1;
    startWorker(null);
    store.register();
  }

  /** Drops all that is on the heap, and starts from what the store holds, as after a crash. */
  private void startWorker(@Nullable Refusal suspension) {
    WorkerContext context = new WorkerContext(model, task, store);
    worker =
        new ModelWorker(
            context,
            new VersionedModel(context, store, task.gates().apply(model), suspension),
            journalEnd);
    workerStartedAt = now();
  }

  private long now() {
    return task.outbox().now();
  }

  String model() {
    return model;
  }

  boolean isRunning() {
    return running;
  }

  boolean mayPublish() {
    return now() >= publishedAt + LearnerProcessor.PUBLISH_EVERY.toMillis();
  }

  boolean hasWork() {
    return worker.position() < journalEnd || cleanUpDue || !worker.isRestored();
  }

  boolean hasUnpublished() {
    return worker.hasUnpublished();
  }

  void append(byte[] entry) {
    if (task.gates().apply(model) != null && !running && !worker.hasUnpublished()) {
      // The gate judges a burst better as a whole than by its first example.
      publishedAt = now();
    }
    store.put(EntryKind.JOURNAL, journalEnd++, entry);
  }

  void stage(Command part) {
    store.put(EntryKind.STAGED, ModelCommands.stagedNumber(part), Protocol.bytes(part.getData()));
    stagedAt = now();
  }

  /** Drops abandoned uploads, retries a suspended model, and has the next turn apply retention. */
  void scheduleCleanUp() {
    if (!running
        && stagedAt >= 0
        && !hasWork()
        && now() >= stagedAt + LearnerProcessor.STAGED_FOR.toMillis()) {
      store.deleteAll(EntryKind.STAGED);
      stagedAt = -1;
    }
    if (!running
        && worker.suspension() != null
        && now() >= workerStartedAt + LearnerProcessor.SUSPENDED_FOR.toMillis()) {
      startWorker(null);
    }
    if (!running && !hasWork()) {
      // What a rebuild saved before it failed.
      store.deleteAll(EntryKind.REBUILD);
    }
    cleanUpDue = true;
  }

  /** Reads what the next turn needs, with up to so many batches of the journal. */
  Turn prepareTurn(int batches) {
    long first = worker.position();
    return new Turn(
        now(),
        store.read(
            new EntryRange(EntryKind.JOURNAL, first, Math.min(journalEnd, first + turnSize)),
            batches),
        worker.nextReads().stream().map(store::read).toList(),
        mayPublish(),
        cleanUpDue);
  }

  /** Runs a turn on a worker thread, and then calls back on the stream thread. */
  void run(Turn turn, Runnable ended) {
    running = true;
    cleanUpDue = false;
    versionBeforeTurn = worker.checkpoint().version();
    ModelWorker current = worker;
    task.mailbox()
        .runOnWorker(
            () -> current.run(turn),
            failure -> {
              endTurn(turn, failure);
              ended.run();
            });
  }

  private void endTurn(Turn turn, @Nullable Throwable failure) {
    if (failure != null) {
      recover(failure);
    } else if (worker.nextReads().isEmpty()) {
      resize(turn.journal());
    }
    running = false;
    publishedAt = worker.checkpoint().version() == versionBeforeTurn ? publishedAt : now();
    reportProgress();
  }

  /** What a turn leaves is read again, so the next is offered little more than this one took. */
  private void resize(Entries offered) {
    long taken = worker.position() - offered.first();
    int size = offered.values().size();
    turnSize = taken < size ? taken * 5 / 4 + 1 : Math.max(turnSize, 2L * size);
  }

  void reportProgress() {
    task.topology()
        .observer()
        .progress(model, worker.checkpoint().hasModel() ? worker.progress(journalEnd) : null);
  }

  /** Whether the slot holds neither a model nor an upload. */
  boolean isEmpty() {
    return !worker.checkpoint().hasModel() && stagedAt < 0;
  }

  /** Lets go of an empty slot. A name that never published anything leaves nothing in the store. */
  void release() {
    if (worker.checkpoint().version() == 0 && worker.checkpoint().weightsKeys().next() == 0) {
      store.unregister();
    }
  }

  /**
   * Restarts the worker after a failed turn, without the entry that caused the failure. If no entry
   * did and the model was being restored, every start would fail alike, so it is suspended. Any
   * other failure ends the process.
   */
  private void recover(Throwable failure) {
    Refusal suspension = worker.suspension();
    if (!rejectFailedEntry(failure)) {
      if (suspension != null || !worker.isRecovering() || !store.readCheckpoint().hasModel()) {
        throw new IllegalStateException(failure);
      }
      suspension =
          new Refusal(
              "model "
                  + model
                  + " is suspended, and its examples wait: restoring it "
                  + describe(failure)
                  + ". It is tried again every "
                  + LearnerProcessor.SUSPENDED_FOR.toMinutes()
                  + " minutes; 'model rollback', 'model import' and 'model delete' still work");
      LOG.error("{}", suspension.reason(), failure);
    }
    startWorker(suspension);
  }

  private boolean rejectFailedEntry(Throwable failure) {
    OptionalLong number = worker.failedEntry(failure);
    byte[] stored = number.isEmpty() ? null : store.get(EntryKind.JOURNAL, number.getAsLong());
    if (stored == null) {
      return false;
    }
    LOG.error("Model {} failed on a record, and is restored without it", model, failure);
    store.put(EntryKind.JOURNAL, number.getAsLong(), null);
    Routed entry = Protocol.ROUTED.decode(stored);
    Refusal refusal = new Refusal("the model is unchanged, as the learner " + describe(failure));
    if (entry.getCommand()) {
      Reply reply = Protocol.reply(Commands.read(Protocol.bytes(entry.getValue())), 0);
      reply.setError(refusal.reason());
      task.outbox().reply(reply);
    } else {
      task.outbox()
          .deadLetter(
              SourceRecord.of(entry),
              failure instanceof RuntimeException fault ? fault : refusal,
              model);
    }
    return true;
  }

  private static String describe(Throwable failure) {
    return failure instanceof OutOfMemoryError
        ? "ran out of memory; " + Heap.ADVICE
        : "failed with " + failure;
  }
}
