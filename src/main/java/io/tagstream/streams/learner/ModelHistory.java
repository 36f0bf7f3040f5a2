package io.tagstream.streams.learner;

import static java.util.Objects.requireNonNull;

import io.tagstream.avro.internal.Generation;
import io.tagstream.avro.internal.Ledger;
import io.tagstream.avro.internal.Version;
import io.tagstream.data.Refusal;
import io.tagstream.model.settings.Setting;
import io.tagstream.model.training.Model;
import io.tagstream.model.training.ModelFile;
import io.tagstream.streams.common.Heap;
import io.tagstream.streams.common.Parts;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.learner.ModelStore.Shelf;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A model's past, in generations: each a snapshot, with the journal and the versions that follow
 * it. A restart needs the open one, and a rollback whichever holds its version.
 */
final class ModelHistory {
  static final Setting RETENTION = Setting.duration("history", "7d");
  static final Setting MEGABYTES = Setting.integer("history-megabytes", 4_096, 0, 100_000_000);
  static final int PAGE = 1_000;

  // A snapshot waits for a journal in proportion to its cost, in bytes or in time to learn again.
  private static final long MIN_JOURNAL_BYTES = 256 << 10;
  private static final long MIN_LEARNING_NANOS = Duration.ofSeconds(2).toNanos();
  private static final int JOURNAL_TO_SNAPSHOT = 4;

  /** Bounds what a rollback has to learn again. */
  private static final long MAX_JOINED_BYTES = 64 << 20;

  private final Clerk clerk;
  private final Ledger ledger;
  private final List<Generation> closed = new ArrayList<>();

  /** When each closed generation was opened, by its first part. */
  private final Map<Long, Long> openedAt = new HashMap<>();

  private long journalBytes;
  private long learningNanos;
  private long snapshotNanos;

  ModelHistory(Clerk clerk, ModelStore store) {
    this.clerk = clerk;
    this.ledger = clerk.ledger;
    store
        .readAll(Shelf.GENERATION)
        .forEach(stored -> closed.add(Protocol.GENERATIONS.decode(stored)));
    closed.forEach(
        generation -> openedAt.put(generation.getFirstPart(), firstLearned(generation, store)));
  }

  /**
   * A closed generation stores only when it closed, but its first new version dates its journal.
   */
  private static long firstLearned(Generation generation, ModelStore store) {
    long version = generation.getFirstVersion() + 1;
    byte[] entry = store.read(Shelf.VERSION, version, version + 1).get(0);
    try {
      return entry == null ? 0 : Protocol.VERSIONS.decode(entry).getTimestamp();
    } catch (Refusal damaged) {
      return 0;
    }
  }

  /** The model in the open generation's snapshot. */
  Model load() {
    long start = System.nanoTime();
    Model model = snapshotOf(ledger.getGeneration());
    snapshotNanos = System.nanoTime() - start;
    journalBytes = 0;
    learningNanos = 0;
    return model;
  }

  private Model snapshotOf(Generation generation) {
    return Clerk.readModel(
        clerk.parts(Shelf.SNAPSHOT, generation.getFirstPart(), generation.getParts()));
  }

  /** Counts a journal entry that a restart would have to learn again. */
  void spent(int bytes, long nanos) {
    journalBytes += bytes;
    learningNanos += nanos;
  }

  boolean wantsSnapshot() {
    return journalBytes
            >= Math.max(MIN_JOURNAL_BYTES, JOURNAL_TO_SNAPSHOT * ledger.getGeneration().getBytes())
        || learningNanos >= Math.max(MIN_LEARNING_NANOS, JOURNAL_TO_SNAPSHOT * snapshotNanos);
  }

  /** Whether the journal holds text that must start on its way out. */
  boolean isOverdue() {
    return journalBytes > 0 && isOld(ledger.getGeneration());
  }

  /** Stores a snapshot, over any number of transactions. It counts once it is {@link #open}ed. */
  Generation snapshot(Model model, boolean continues) {
    long start = System.nanoTime();
    long first = ledger.getNextSnapshotPart();
    Parts.Written written =
        Parts.write(
            out -> ModelFile.write(model, out),
            (index, part, last) -> {
              clerk.write(Shelf.SNAPSHOT, first + index, part);
              clerk.file();
            });
    snapshotNanos = System.nanoTime() - start;
    return new Generation(
        first, written.parts(), written.bytes(), 0L, continues, 0L, 0L, 0L, 0L, 0L);
  }

  /** Starts a generation from a snapshot of the ledger's version. */
  void open(Generation snapshot) {
    close();
    snapshot.setFirstVersion(ledger.getVersion());
    snapshot.setJournalStart(ledger.getPosition());
    snapshot.setTimestamp(clerk.now());
    ledger.setGeneration(snapshot);
    ledger.setNextSnapshotPart(snapshot.getFirstPart() + snapshot.getParts());
  }

  /** Ends the open generation, if any, before the ledger's version. */
  void close() {
    Generation last = ledger.getGeneration();
    if (last != null) {
      last.setEndVersion(ledger.getVersion());
      last.setJournalEnd(ledger.getPosition());
      last.setJournalBytes(journalBytes);
      openedAt.put(last.getFirstPart(), last.getTimestamp());
      last.setTimestamp(clerk.now());
      closed.add(last);
      clerk.write(Shelf.GENERATION, last.getFirstPart(), Protocol.GENERATIONS.encode(last));
      ledger.setGeneration(null);
    }
    journalBytes = 0;
    learningNanos = 0;
  }

  void note(Version version) {
    clerk.write(Shelf.VERSION, version.getVersion(), Protocol.VERSIONS.encode(version));
  }

  /** Up to a {@link #PAGE} of the versions before one, newest first. */
  List<Version> before(long bound) {
    List<Version> found = new ArrayList<>();
    List<Generation> all = all();
    for (int i = all.size() - 1; i >= 0 && found.size() < PAGE; i--) {
      long end = Math.min(bound, endVersion(all.get(i)));
      long start = Math.max(all.get(i).getFirstVersion(), end - (PAGE - found.size()));
      LongFunction<byte @Nullable []> entries = clerk.entries(Shelf.VERSION, end);
      int at = found.size();
      for (long version = start; version < end; version++) {
        byte[] entry = entries.apply(version);
        if (entry != null) {
          found.add(at, Protocol.VERSIONS.decode(entry));
        }
      }
    }
    return found;
  }

  Version find(long version) {
    byte[] entry =
        holding(version) == null ? null : clerk.entries(Shelf.VERSION, version + 1).apply(version);
    if (entry == null) {
      throw new Refusal(
          "version "
              + version
              + " of "
              + clerk.model
              + (version > ledger.getVersion() ? " does not exist" : " is not kept")
              + "; see 'model versions'");
    }
    return Protocol.VERSIONS.decode(entry);
  }

  /** The learner as it was at a version. */
  Model rebuild(Version version) {
    Generation generation = requireNonNull(holding(version.getVersion()));
    Model model = snapshotOf(generation);
    LongFunction<byte @Nullable []> journal = clerk.entries(Shelf.JOURNAL, version.getPosition());
    for (long number = generation.getJournalStart(); number < version.getPosition(); number++) {
      clerk.checkOpen();
      Heap.checkRoom();
      byte[] entry = journal.apply(number);
      if (entry != null) {
        learnAgain(entry, model);
      }
    }
    return model;
  }

  /** Any fault here is the rollback's alone. */
  private static void learnAgain(byte[] entry, Model model) {
    try {
      ModelWorker.apply(Protocol.ROUTED.decode(entry), model, model::learn);
    } catch (RuntimeException fault) {
      throw new Refusal("the version cannot be rebuilt: " + fault.getMessage());
    }
  }

  private @Nullable Generation holding(long version) {
    return all().stream().filter(generation -> holds(generation, version)).findFirst().orElse(null);
  }

  private boolean holds(Generation generation, long version) {
    return version >= generation.getFirstVersion() && version < endVersion(generation);
  }

  private long endVersion(Generation generation) {
    return generation == ledger.getGeneration()
        ? ledger.getVersion() + 1
        : generation.getEndVersion();
  }

  private List<Generation> all() {
    return Stream.concat(closed.stream(), Stream.ofNullable(ledger.getGeneration()))
        .filter(generation -> !isDeleted(generation))
        .toList();
  }

  private boolean isDeleted(Generation generation) {
    return generation.getFirstVersion() < ledger.getDeleted();
  }

  private boolean isOld(Generation generation) {
    return clerk.now() - generation.getTimestamp() >= clerk.wiring.duration(RETENTION).toMillis();
  }

  /** Drops the generations that are past keeping. That of the served version never is. */
  void sweep() {
    long excess =
        closed.stream()
                .mapToLong(generation -> generation.getBytes() + generation.getJournalBytes())
                .sum()
            - (clerk.wiring.whole(MEGABYTES) << 20);
    excess -= thin(excess);
    for (Generation generation : List.copyOf(closed)) {
      if (isDeleted(generation)
          || ((excess > 0 || isOld(generation)) && !holds(generation, ledger.getServed()))) {
        // Versions go first, so that a crash leaves none that cannot be rebuilt.
        clerk.drop(Shelf.VERSION, generation.getFirstVersion(), generation.getEndVersion());
        clerk.drop(Shelf.JOURNAL, generation.getJournalStart(), generation.getJournalEnd());
        remove(generation);
        excess -= generation.getBytes() + generation.getJournalBytes();
      }
    }
  }

  /** Joins generations, which frees snapshots and loses no version. Returns the bytes freed. */
  private long thin(long wanted) {
    long freed = 0;
    for (int i = 1; i < closed.size() && freed < wanted; i++) {
      Generation first = closed.get(i - 1);
      Generation next = closed.get(i);
      long joined = first.getJournalBytes() + next.getJournalBytes();
      if (next.getContinues()
          && first.getEndVersion() == next.getFirstVersion()
          && joined <= MAX_JOINED_BYTES
          && spanOneRetention(first, next)) {
        first.setTimestamp(next.getTimestamp());
        first.setEndVersion(next.getEndVersion());
        first.setJournalEnd(next.getJournalEnd());
        first.setJournalBytes(joined);
        clerk.write(Shelf.GENERATION, first.getFirstPart(), Protocol.GENERATIONS.encode(first));
        remove(closed.get(i--));
        freed += next.getBytes();
      }
    }
    return freed;
  }

  /**
   * A generation is kept for the retention after it closes. So that no text is kept for more than
   * twice that, a joined one may span no longer than one that is closed for being overdue.
   */
  private boolean spanOneRetention(Generation first, Generation next) {
    return next.getTimestamp() - requireNonNull(openedAt.get(first.getFirstPart()))
        <= clerk.wiring.duration(RETENTION).plus(LearnerProcessor.TIDY_EVERY).toMillis();
  }

  /** Drops a generation's record and its snapshot, in one transaction. */
  private void remove(Generation generation) {
    for (int part = 0; part < generation.getParts(); part++) {
      clerk.write(Shelf.SNAPSHOT, generation.getFirstPart() + part, null);
    }
    clerk.write(Shelf.GENERATION, generation.getFirstPart(), null);
    clerk.file();
    closed.remove(generation);
    openedAt.remove(generation.getFirstPart());
  }
}
