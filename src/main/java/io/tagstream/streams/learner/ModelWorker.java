package io.tagstream.streams.learner;

import io.tagstream.avro.ExampleRecord;
import io.tagstream.avro.internal.Generation;
import io.tagstream.avro.internal.Ledger;
import io.tagstream.avro.internal.Routed;
import io.tagstream.data.Example;
import io.tagstream.data.Refusal;
import io.tagstream.io.Records;
import io.tagstream.model.training.Model;
import io.tagstream.model.training.ValidationGate;
import io.tagstream.streams.common.Heap;
import io.tagstream.streams.common.Observer;
import io.tagstream.streams.common.Outbox;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.SourceRecord;
import io.tagstream.streams.learner.ModelStore.Shelf;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A model working through its journal, a turn at a time and off the stream thread. An entry that is
 * refused, and a command once obeyed, leave the journal together with their answer. What stays is
 * what was learned, so the snapshot and the journal always rebuild the model bit for bit.
 */
final class ModelWorker {
  private static final Logger LOG = LoggerFactory.getLogger(ModelWorker.class);
  private static final long TURN_NANOS = Duration.ofMillis(100).toNanos();

  private final Clerk clerk;
  private final Ledger ledger;
  private final ModelHistory history;
  private final VersionPublisher releases;
  private final ModelCommands commands;
  private final PrequentialEvaluator monitor;
  private @Nullable Model model;

  /** Why there is no model although the ledger has one. */
  private @Nullable Refusal damage;

  /** Whether examples stay in the journal, for a later try at restoring the model. */
  private boolean suspended;

  /** The end of the journal that this worker found; -1 once that is learned and published. */
  private long inheritedEnd;

  /** The entry that is being carried out, or -1. */
  private long inHand = -1;

  /** Whether that entry only adds to a model, which all the entries before have grown too. */
  private boolean growing;

  private boolean loaded;
  private long position;

  /** What the next version will be for; null while there is nothing new. */
  private @Nullable String news;

  /**
   * Takes up a model from its store.
   *
   * @param suspension why it cannot be restored, if that has been tried
   */
  ModelWorker(
      Clerk clerk,
      ModelStore store,
      @Nullable ValidationGate gate,
      long journalEnd,
      @Nullable Refusal suspension) {
    this.clerk = clerk;
    this.ledger = clerk.ledger;
    this.history = new ModelHistory(clerk, store);
    this.releases = new VersionPublisher(clerk, history, gate);
    this.commands = new ModelCommands(this, clerk, history);
    this.monitor = new PrequentialEvaluator(clerk);
    this.damage = suspension;
    this.suspended = suspension != null;
    this.inheritedEnd = isVacant() && journalEnd == ledger.getPosition() ? -1 : journalEnd;
    this.position =
        isVacant() || suspended ? ledger.getPosition() : ledger.getGeneration().getJournalStart();
  }

  /** Whether it has yet to learn and publish what it found in the store. */
  boolean isRecovering() {
    return inheritedEnd >= 0;
  }

  @Nullable Refusal suspension() {
    return suspended ? damage : null;
  }

  /** The journal entry that caused the failure of a turn, or -1 if no one entry did. */
  long blame(Throwable failure) {
    return growing && failure instanceof OutOfMemoryError ? -1 : inHand;
  }

  /** The next journal entry to take. */
  long position() {
    return position;
  }

  boolean isLoaded() {
    return loaded;
  }

  boolean hasNews() {
    return news != null;
  }

  /** Whether there is no model, not even a damaged one. */
  boolean isVacant() {
    return ledger.getGeneration() == null;
  }

  /** Takes the first few of the journal entries from {@link #position} on, or all. */
  void turn(List<byte @Nullable []> entries, boolean publish, boolean tidy) {
    try {
      work(entries, publish, tidy);
    } catch (RuntimeException | Error failure) {
      // It may be half changed, and the heap may be needed to report that.
      model = null;
      throw failure;
    }
    if (position >= inheritedEnd && news == null) {
      inheritedEnd = -1;
    }
  }

  private void work(List<byte @Nullable []> entries, boolean publish, boolean tidy) {
    long first = position;
    if (!loaded) {
      load();
    }
    long start = System.nanoTime();
    while (position - first < entries.size() && System.nanoTime() - start < TURN_NANOS) {
      clerk.checkOpen();
      if (isRecovering() && model != null) {
        Heap.checkRoom();
      }
      take(entries.get((int) (position - first)));
      inHand = -1;
    }
    // While the journal is learned again, the model is behind what is served.
    if (position >= ledger.getPosition() && (publish || tidy)) {
      flush();
      if (tidy && model != null && history.isOverdue()) {
        snapshot(model);
      }
    }
    if (tidy && !suspended) {
      releases.sweep();
    }
  }

  private void load() {
    loaded = true;
    if (damage != null) {
      monitor.tell("suspended", 0, damage.reason());
      clerk.file();
      return;
    }
    if (ledger.getNextSnapshotPart() > 0 || ledger.getNextPart() > 0) {
      releases.sweepAll();
    }
    if (isVacant()) {
      return;
    }
    try {
      model = history.load();
      // Publishing it afresh makes the taggers hold what this release restored.
      releases.startOver();
      news = "restart";
      if (!model.settings().values().equals(clerk.wiring.settings().apply(clerk.model).values())) {
        LOG.info(
            "Model {} keeps its own settings; those given apply to new models. See 'model show' and 'model configure'.",
            clerk.model);
      }
    } catch (Refusal refusal) {
      disable(refusal);
    }
  }

  private void disable(Refusal cause) {
    model = null;
    news = null;
    damage =
        new Refusal(
            "the stored state of model "
                + clerk.model
                + " cannot be used ("
                + cause.reason()
                + "); it learns nothing until 'model rollback', 'model import' or 'model delete'");
    position = Math.max(position, ledger.getPosition());
    monitor.tell("damaged", 0, damage.reason());
    clerk.file();
  }

  private void take(byte @Nullable [] entry) {
    if (entry == null) {
      position++;
      return;
    }
    Routed routed;
    try {
      routed = Protocol.ROUTED.decode(entry);
    } catch (Refusal refusal) {
      position++;
      disable(refusal);
      return;
    }
    if (routed.getCommand()) {
      // What was learned before a command gets a version, so that one can return to it.
      flush();
      inHand = position++;
      growing = false;
      commands.obey(routed);
      return;
    }
    if (suspended) {
      position++;
      return;
    }
    inHand = position++;
    growing = model != null;
    Model learner = learn(routed, entry.length);
    if (learner != null && model == null) {
      install(learner, "first example", true, () -> finish(outbox -> {}));
    } else if (learner != null) {
      inHand = -1;
      news = "examples";
      if (monitor.isDue()) {
        monitor.report(learner.examples(), position);
        clerk.file();
      }
    }
  }

  /** Returns the model that took an example, which may be new; null if it was refused. */
  private @Nullable Model learn(Routed routed, int bytes) {
    try {
      long start = System.nanoTime();
      Model learner =
          isVacant() ? new Model(clerk.wiring.settings().apply(clerk.model)) : existing();
      boolean scored = position <= ledger.getReported();
      boolean example =
          apply(routed, learner, scored ? learner::learn : next -> monitor.teach(learner, next));
      if (example || model != null) {
        history.spent(bytes, System.nanoTime() - start);
        return learner;
      }
      throw new Refusal(Protocol.noModel(clerk.model));
    } catch (Refusal refusal) {
      finish(outbox -> outbox.deadLetter(SourceRecord.of(routed), refusal, clerk.model));
    }
    return null;
  }

  /** Gives an entry's example to the learning and returns true, or has the model forget an id. */
  static boolean apply(Routed routed, Model model, Consumer<Example> learning) {
    ExampleRecord record = Records.EXAMPLES.decode(SourceRecord.plain(routed));
    String forgotten = Records.forgottenId(record);
    if (forgotten == null) {
      learning.accept(Records.example(record));
    } else {
      model.forget(forgotten);
    }
    return forgotten == null;
  }

  /** Takes the entry in hand out of the journal, and files that with its answer. */
  void finish(Consumer<Outbox> answer) {
    clerk.write(Shelf.JOURNAL, position - 1, null);
    clerk.send(answer);
    if (isVacant()) {
      ledger.setPosition(position);
    }
    clerk.file();
  }

  /** Changes the entry in hand, so that the change outlasts a crash. */
  void rewrite(Routed entry) {
    clerk.write(Shelf.JOURNAL, position - 1, Protocol.ROUTED.encode(entry));
    clerk.fileDurably();
  }

  /** The model, or the reason why there is none. */
  Model existing() {
    if (model == null) {
      throw damage == null ? new Refusal(Protocol.noModel(clerk.model)) : damage;
    }
    return model;
  }

  /** Makes a version of anything new, and takes a snapshot if one is due. */
  private void flush() {
    if (model != null && news != null) {
      monitor.report(model.examples(), position);
      releases.make(model, position, news, false, monitor);
      news = null;

      clerk.file();
      if (history.wantsSnapshot()) {
        snapshot(model);
      }
      releases.sweep();
    }
  }

  /** Publishes a base for a tagger that could not load a version, unless one has followed it. */
  void republish(long missingVersion) {
    if (releases.hasBaseAfter(missingVersion)) {
      return;
    }
    existing();
    if (!releases.isHolding()) {
      releases.startOver();
      news = "republish";
      flush();
    }
    if (releases.isHolding()) {
      releases.republishServed();
      clerk.file();
    }
  }

  private void snapshot(Model current) {
    history.open(history.snapshot(current, true));
    clerk.file();
  }

  /**
   * Starts a generation with a model that the journal does not lead to.
   *
   * @param answer files whatever must not happen without it, or twice
   */
  void install(Model next, String cause, boolean chosen, Runnable answer) {
    monitor.report(model == null ? next.examples() : model.examples(), position);
    model = next;
    damage = null;
    suspended = false;
    news = null;
    Generation snapshot = history.snapshot(next, false);
    releases.startOver();
    releases.make(next, position, cause, chosen, monitor);
    history.open(snapshot);
    answer.run();

    clerk.file();
    releases.sweep();
  }

  /** The same for no model. */
  void delete(Runnable answer) {
    monitor.report(model == null ? 0 : model.examples(), position);
    model = null;
    damage = null;
    suspended = false;
    news = null;
    releases.delete(position);
    monitor.restart(0);
    answer.run();
    releases.sweepAll();
  }

  Observer.Progress progress(long journalEnd) {
    return new Observer.Progress(
        journalEnd - (suspended ? ledger.getPosition() : position),
        monitor.score(),
        model == null ? 0 : model.bytesAtMost(),
        !isVacant() && (!loaded || position < ledger.getPosition()));
  }

  PrequentialEvaluator monitor() {
    return monitor;
  }

  /** Examples that the served version lacks, or null unless the gate is holding. */
  @Nullable Long held() {
    return model != null && releases.isHolding()
        ? Math.max(0, model.examples() - ledger.getServedExamples())
        : null;
  }
}
