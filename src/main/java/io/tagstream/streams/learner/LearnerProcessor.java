package io.tagstream.streams.learner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tagstream.avro.internal.Command;
import io.tagstream.avro.internal.CommandKind;
import io.tagstream.avro.internal.Ledger;
import io.tagstream.avro.internal.Reply;
import io.tagstream.avro.internal.Routed;
import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import io.tagstream.model.training.ValidationGate;
import io.tagstream.streams.common.Heap;
import io.tagstream.streams.common.Outbox;
import io.tagstream.streams.common.Output;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.SourceRecord;
import io.tagstream.streams.common.TopologyContext;
import io.tagstream.streams.learner.ModelStore.Shelf;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Journals the records of one partition's models, and gives the models turns on other threads. So a
 * slow or large model holds up neither a transaction nor the others.
 */
final class LearnerProcessor implements Processor<byte[], byte[], byte[], Output> {
  static final Duration PUBLISH_EVERY = Duration.ofMillis(200);
  static final Duration TIDY_EVERY = Duration.ofMinutes(1);
  static final Duration STAGED_FOR = Duration.ofHours(1);
  static final Duration SUSPENDED_FOR = Duration.ofMinutes(10);

  private static final Logger LOG = LoggerFactory.getLogger(LearnerProcessor.class);
  private static final Duration TICK = Duration.ofMillis(5);
  private static final long MAX_BYTES_IN_HAND = 16 << 20;

  private final TopologyContext wiring;
  private final Function<String, @Nullable ValidationGate> gates;
  private final Executor workers;
  private final Map<String, Lane> lanes = new HashMap<>();
  private final Set<Lane> ready = new LinkedHashSet<>();
  private final Set<Lane> unpublished = new LinkedHashSet<>();
  private ProcessorContext<byte[], Output> context;
  private KeyValueStore<String, byte[]> store;
  private Outbox outbox;
  private StreamThreadMailbox desk = new StreamThreadMailbox();
  private @Nullable Cancellable timer;
  private int running;
  private long bytesInHand;

  /** The stream thread's side of a model. It reads the other side only between turns. */
  private final class Lane {
    final ModelStore shelves;
    Clerk clerk;
    ModelWorker owned;
    long startedAt;
    long journalEnd;
    long appetite = 1_000;
    long publishedAt;
    long stagedAt;
    boolean busy;
    boolean untidy;

    Lane(String name) {
      shelves = new ModelStore(store, name);
      Ledger ledger = shelves.readLedger();
      journalEnd = shelves.end(Shelf.JOURNAL, Math.max(ledger.getPosition(), ledger.getReported()));
      start(name, null);
      stagedAt = shelves.end(Shelf.STAGED, 0) > 0 ? outbox.now() : -1;
    }

    /** Drops all that is on the heap, and starts from what the store holds, as after a crash. */
    void start(String name, @Nullable Refusal suspension) {
      clerk = new Clerk(name, shelves, outbox, desk, wiring);
      owned = new ModelWorker(clerk, shelves, gates.apply(name), journalEnd, suspension);
      startedAt = outbox.now();
    }

    /** What a turn leaves is read again, so the next gets little more than this one took. */
    void ate(long taken, int offered) {
      appetite =
          taken < offered ? Math.max(0, taken) * 5 / 4 + 1 : Math.max(appetite, 2L * offered);
    }

    boolean mayPublish() {
      return outbox.now() >= publishedAt + PUBLISH_EVERY.toMillis();
    }
  }

  LearnerProcessor(
      TopologyContext wiring, Function<String, @Nullable ValidationGate> gates, Executor workers) {
    this.wiring = wiring;
    this.gates = gates;
    this.workers = workers;
  }

  @Override
  public void init(ProcessorContext<byte[], Output> given) {
    close();
    context = given;
    store = given.getStateStore(ModelStore.NAME);
    outbox = new Outbox(given, wiring);
    desk = new StreamThreadMailbox();
    for (String name : ModelStore.models(store)) {
      try {
        lanes.put(name, new Lane(name));
      } catch (Refusal refusal) {
        LOG.error(
            "Model {} cannot be restored, and its records are refused: {}", name, refusal.reason());
      }
    }
    lanes.values().forEach(this::tell);
    lanes.values().forEach(this::wake);
    given.schedule(TIDY_EVERY, PunctuationType.WALL_CLOCK_TIME, now -> tidy());
  }

  @Override
  public void close() {
    desk.close();
    lanes.keySet().forEach(name -> wiring.observer().learning(name, null));
    lanes.clear();
    ready.clear();
    unpublished.clear();
    running = 0;
    bytesInHand = 0;
    stopTimer();
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    try {
      accept(
          new String(record.key(), UTF_8), Protocol.ROUTED.decode(record.value()), record.value());
    } catch (Refusal damaged) {
      outbox.deadLetter(SourceRecord.of(record, context), damaged);
    }
    // The desk waits for the tick, which comes between batches and so leaves room for commits.
    startTurns();
  }

  private void accept(String name, Routed routed, byte[] entry) {
    Command command =
        routed.getCommand() ? Protocol.readCommand(Protocol.bytes(routed.getValue())) : null;
    Lane lane;
    try {
      lane = lanes.containsKey(name) ? requireNonNull(lanes.get(name)) : open(name);
    } catch (Refusal refusal) {
      refuse(routed, command, refusal);
      return;
    }
    if (command != null && command.getKind() == CommandKind.PART) {
      lane.shelves.write(
          Shelf.STAGED,
          ModelCommands.firstPart(command) + (command.getNumber() & Integer.MAX_VALUE),
          Protocol.bytes(command.getData()));
      lane.stagedAt = outbox.now();
    } else {
      if (gates.apply(name) != null && !lane.busy && !lane.owned.hasNews()) {
        // The gate judges a burst better as a whole than by its first example.
        lane.publishedAt = outbox.now();
      }
      lane.shelves.write(Shelf.JOURNAL, lane.journalEnd++, entry);
      wake(lane);
    }
  }

  private Lane open(String name) {
    Limits.check(
        lanes.size() + 1,
        wiring.whole(LearnerTopology.MAX_MODELS),
        "models in one learner partition (setting max-models)");
    Lane lane = new Lane(name);
    lane.clerk.file();
    lanes.put(name, lane);
    return lane;
  }

  private void refuse(Routed routed, @Nullable Command command, Refusal refusal) {
    if (command == null) {
      outbox.deadLetter(SourceRecord.of(routed), refusal);
    } else if (command.getKind() != CommandKind.PART) {
      Reply reply = Protocol.reply(command, 0);
      reply.setError(command.getKind() == CommandKind.BARRIER ? null : refusal.reason());
      outbox.reply(reply);
    }
  }

  private void tidy() {
    for (Lane lane : lanes.values()) {
      if (lane.stagedAt >= 0
          && !lane.busy
          && !ready.contains(lane)
          && outbox.now() >= lane.stagedAt + STAGED_FOR.toMillis()) {
        lane.shelves.clear(Shelf.STAGED);
        lane.stagedAt = -1;
      }
      if (!lane.busy
          && lane.owned.suspension() != null
          && outbox.now() >= lane.startedAt + SUSPENDED_FOR.toMillis()) {
        lane.start(lane.clerk.model, null);
      }
      lane.untidy = true;
      wake(lane);
    }
    work();
  }

  /** The timer runs only while there is work for it, as ticks cost transactions. */
  private void wake(Lane lane) {
    if (!lane.busy) {
      ready.add(lane);
    }
    if (timer == null) {
      timer = context.schedule(TICK, PunctuationType.WALL_CLOCK_TIME, now -> tick());
    }
  }

  private void tick() {
    work();
    unpublished.stream().filter(Lane::mayPublish).forEach(ready::add);
    startTurns();
    if (running == 0 && ready.isEmpty() && unpublished.isEmpty()) {
      stopTimer();
    }
  }

  private void work() {
    desk.serve();
    startTurns();
  }

  private void startTurns() {
    while (!ready.isEmpty() && bytesInHand < MAX_BYTES_IN_HAND) {
      startTurn(ready.iterator().next());
    }
  }

  private void startTurn(Lane lane) {
    ready.remove(lane);
    unpublished.remove(lane);
    long first = lane.owned.position();
    List<byte @Nullable []> entries =
        lane.shelves.read(Shelf.JOURNAL, first, Math.min(lane.journalEnd, first + lane.appetite));
    long bytes = entries.stream().mapToLong(entry -> entry == null ? 0 : entry.length).sum();
    boolean publish = lane.mayPublish();
    boolean tidy = lane.untidy;
    long version = lane.clerk.ledger.getVersion();
    lane.untidy = false;
    lane.busy = true;
    lane.clerk.setNow(outbox.now());
    running++;
    bytesInHand += bytes;
    StreamThreadMailbox origin = desk;
    workers.execute(
        () ->
            origin.attend(
                () -> lane.owned.turn(entries, publish, tidy),
                () -> {
                  lane.ate(lane.owned.position() - first, entries.size());
                  endTurn(lane, bytes, version);
                },
                failure -> {
                  recover(lane, failure);
                  endTurn(lane, bytes, version);
                }));
  }

  /**
   * Starts a model afresh after a failed turn, without the entry that is to blame. If none is, a
   * model that fails as it is restored would do so at every start, and is suspended. Any other
   * failure ends the process.
   */
  private void recover(Lane lane, Throwable failure) {
    String name = lane.clerk.model;
    Refusal suspension = lane.owned.suspension();
    if (!reject(lane, failure)) {
      if (suspension != null
          || !lane.owned.isRecovering()
          || lane.shelves.readLedger().getGeneration() == null) {
        throw new IllegalStateException(failure);
      }
      suspension =
          new Refusal(
              "model "
                  + name
                  + " is suspended, and its examples wait: restoring it "
                  + describe(failure)
                  + ". It is tried again every "
                  + SUSPENDED_FOR.toMinutes()
                  + " minutes; 'model rollback', 'model import' and 'model delete' still work");
      LOG.error("{}", suspension.reason(), failure);
    }
    lane.start(name, suspension);
  }

  private boolean reject(Lane lane, Throwable failure) {
    long blamed = lane.owned.blame(failure);
    byte[] entry = blamed < 0 ? null : lane.shelves.read(Shelf.JOURNAL, blamed, blamed + 1).get(0);
    if (entry == null) {
      return false;
    }
    LOG.error("Model {} failed on a record, and is restored without it", lane.clerk.model, failure);
    lane.shelves.write(Shelf.JOURNAL, blamed, null);
    Routed routed = Protocol.ROUTED.decode(entry);
    Refusal refusal = new Refusal("the model is unchanged, as the learner " + describe(failure));
    if (routed.getCommand()) {
      Reply reply =
          Protocol.reply(Protocol.COMMANDS.decodeAvro(Protocol.bytes(routed.getValue())), 0);
      reply.setError(refusal.reason());
      outbox.reply(reply);
    } else {
      outbox.deadLetter(
          SourceRecord.of(routed),
          failure instanceof RuntimeException fault ? fault : refusal,
          lane.clerk.model);
    }
    return true;
  }

  private static String describe(Throwable failure) {
    return failure instanceof OutOfMemoryError
        ? "ran out of memory; " + Heap.ADVICE
        : "failed with " + failure;
  }

  private void endTurn(Lane lane, long bytes, long versionBefore) {
    lane.busy = false;
    running--;
    bytesInHand -= bytes;
    tell(lane);
    long version = lane.clerk.ledger.getVersion();
    lane.publishedAt = version == versionBefore ? lane.publishedAt : outbox.now();
    if (lane.owned.position() < lane.journalEnd || lane.untidy || !lane.owned.isLoaded()) {
      ready.add(lane);
    } else if (lane.owned.hasNews()) {
      unpublished.add(lane);
    } else if (lane.owned.isVacant() && lane.stagedAt < 0) {
      lanes.remove(lane.clerk.model);
      if (version == 0) {
        lane.shelves.writeLedger(null);
      }
    }
  }

  private void tell(Lane lane) {
    wiring
        .observer()
        .learning(
            lane.clerk.model, lane.owned.isVacant() ? null : lane.owned.progress(lane.journalEnd));
  }

  private void stopTimer() {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
  }
}
