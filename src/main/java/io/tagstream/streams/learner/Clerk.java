package io.tagstream.streams.learner;

import io.tagstream.avro.internal.Ledger;
import io.tagstream.model.training.Model;
import io.tagstream.model.training.ModelFile;
import io.tagstream.streams.common.Outbox;
import io.tagstream.streams.common.Parts;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.TopologyContext;
import io.tagstream.streams.learner.ModelStore.Shelf;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A model's dealings with its store and the topics, from the thread that it learns on. Writes
 * gather until {@link #file}, and then take effect together with the ledger, or not at all.
 */
final class Clerk {
  private static final int DROPS_AT_ONCE = 2_000;

  final String model;
  final Ledger ledger;
  final TopologyContext wiring;
  private final ModelStore store;
  private final Outbox outbox;
  private final StreamThreadMailbox desk;
  private List<Runnable> writes = new ArrayList<>();
  private long now;

  Clerk(
      String model,
      ModelStore store,
      Outbox outbox,
      StreamThreadMailbox desk,
      TopologyContext wiring) {
    this.model = model;
    this.ledger = store.readLedger();
    this.wiring = wiring;
    this.store = store;
    this.outbox = outbox;
    this.desk = desk;
  }

  /** The stream thread's time when the work in hand was given out. */
  long now() {
    return now;
  }

  void setNow(long time) {
    now = time;
  }

  void checkOpen() {
    desk.checkOpen();
  }

  void write(Shelf shelf, long number, byte @Nullable [] entry) {
    writes.add(() -> store.write(shelf, number, entry));
  }

  void send(Consumer<Outbox> sending) {
    writes.add(() -> sending.accept(outbox));
  }

  /** The ledger must be fit to restart from. */
  void file() {
    List<Runnable> together = writes;
    byte[] state = Protocol.LEDGERS.encode(ledger);
    writes = new ArrayList<>();
    desk.post(
        () -> {
          together.forEach(Runnable::run);
          store.writeLedger(state);
        });
  }

  /** Files, and returns once that would outlast a crash. */
  void fileDurably() {
    send(Outbox::commitSoon);
    file();
    desk.awaitCommit();
  }

  /** Does something small for each number, and files the writes as they mount up. */
  void inBatches(long from, long to, LongConsumer writing) {
    for (long number = from; number < to; number++) {
      writing.accept(number);
      if (writes.size() >= DROPS_AT_ONCE) {
        file();
      }
    }
  }

  void drop(Shelf shelf, long from, long to) {
    inBatches(from, to, number -> write(shelf, number, null));
  }

  /** Drops a shelf's entries from a number on, last first so that a crash leaves no gap. */
  void dropFrom(Shelf shelf, long from) {
    long end = look(store -> store.end(shelf, from));
    inBatches(0, end - from, back -> write(shelf, end - 1 - back, null));
  }

  /** Reads what has been filed. */
  <T> T look(Function<ModelStore, T> reading) {
    return desk.ask(() -> reading.apply(store));
  }

  /**
   * A shelf's entries by number, null where there is none, fetched in batches for reading upward.
   */
  LongFunction<byte @Nullable []> entries(Shelf shelf, long end) {
    return new LongFunction<byte @Nullable []>() {
      private List<byte @Nullable []> batch = List.of();
      private long first;

      @Override
      public byte @Nullable [] apply(long number) {
        if (number < first || number >= first + batch.size()) {
          batch = look(store -> store.read(shelf, number, end));
          first = number;
        }
        return batch.get((int) (number - first));
      }
    };
  }

  /** The bytes that are stored in parts on a shelf. */
  InputStream parts(Shelf shelf, long first, int count) {
    LongFunction<byte @Nullable []> parts = entries(shelf, first + count);
    return Parts.read(count, index -> parts.apply(first + index));
  }

  static Model readModel(InputStream parts) {
    try {
      return ModelFile.read(parts);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
