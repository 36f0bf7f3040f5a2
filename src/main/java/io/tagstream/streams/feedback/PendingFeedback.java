package io.tagstream.streams.feedback;

import io.tagstream.avro.internal.Kept;
import io.tagstream.avro.internal.Waiter;
import io.tagstream.avro.internal.Waiting;
import io.tagstream.data.Limits;
import io.tagstream.io.Codec;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.SourceRecord;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** Feedback that came before its request or prediction, in order of arrival for each id. */
final class PendingFeedback {
  private static final int MAX_RECORDS = 100;

  /** Room for one record at the limit, within what a changelog takes. */
  private static final int MAX_BYTES = Limits.RECORD_BYTES * 3 / 2;

  private static final Codec<Waiting> WAITING = new Codec<>(Waiting::new);

  private final AgingEntries shelf;
  private final long wait;

  PendingFeedback(KeyValueStore<String, byte[]> store, Duration wait) {
    this.shelf = new AgingEntries(store, "waiting");
    this.wait = wait.toMillis();
  }

  boolean has(RequestName name) {
    return shelf.get(name.key()) != null;
  }

  void add(RequestName name, SourceRecord origin, long now) {
    List<Waiter> line = line(shelf.get(name.key()));
    Limits.check(line.size() + 1, MAX_RECORDS, "feedback records waiting for one id");
    line.add(new Waiter(now, ByteBuffer.wrap(Protocol.ROUTED.encode(origin.routed(false)))));
    keep(name, line);
  }

  /** Offers an id's feedback in order, until one must wait on. */
  void release(RequestName name, Predicate<SourceRecord> settles) {
    List<Waiter> line = line(shelf.get(name.key()));
    int settled = 0;
    while (settled < line.size() && settles.test(origin(line.get(settled)))) {
      settled++;
    }
    if (settled > 0) {
      keep(name, line.subList(settled, line.size()));
    }
  }

  /** For some of the ids whose first record has waited its time, hands that one over. */
  void sweep(long now, BiConsumer<RequestName, SourceRecord> timedOut) {
    shelf.sweep(
        now - wait,
        (key, kept) -> {
          RequestName name = RequestName.parse(key);
          List<Waiter> line = line(kept);
          keep(name, line.subList(1, line.size()));
          timedOut.accept(name, origin(line.get(0)));
        });
  }

  /** When a sweep may next have work; {@code Long.MAX_VALUE} for never. */
  long due() {
    return shelf.oldest() == Long.MAX_VALUE ? Long.MAX_VALUE : shelf.oldest() + wait;
  }

  private void keep(RequestName name, List<Waiter> line) {
    if (line.isEmpty()) {
      shelf.remove(name.key());
    } else {
      byte[] value = WAITING.encode(new Waiting(line));
      Limits.check(value.length, MAX_BYTES, "bytes of feedback waiting for one id");
      shelf.put(name.key(), value, line.get(0).getSince());
    }
  }

  private static List<Waiter> line(@Nullable Kept kept) {
    return new ArrayList<>(
        kept == null
            ? List.of()
            : WAITING.decodeAvro(Protocol.bytes(kept.getValue())).getRecords());
  }

  private static SourceRecord origin(Waiter waiter) {
    return SourceRecord.of(Protocol.ROUTED.decode(Protocol.bytes(waiter.getRouted())));
  }
}
