package io.tagstream.streams.feedback;

import io.tagstream.avro.internal.Kept;
import io.tagstream.streams.common.Protocol;
import java.time.Duration;
import java.util.function.LongSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** What is known about each request, for as long as the retention lasts. */
final class RequestStore {
  /** Each is an entry of its own, so that none is read to add another, or outgrows a record. */
  enum Fact {
    REQUEST,
    PREDICTION,
    /** The prediction was picked for review before its request came. */
    PICKED,
    /** The SHA-256 of the last example made of it. */
    TAUGHT,
    FORGOTTEN;

    private String of(RequestName name) {
      return name() + "/" + name.key();
    }
  }

  private final AgingEntries shelf;
  private final long retention;
  private final LongSupplier clock;

  RequestStore(KeyValueStore<String, byte[]> store, Duration retention, LongSupplier clock) {
    this.shelf = new AgingEntries(store, "memory");
    this.retention = retention.toMillis();
    this.clock = clock;
  }

  byte @Nullable [] get(Fact fact, RequestName name) {
    Kept kept = shelf.get(fact.of(name));
    return kept == null || kept.getSince() + retention <= clock.getAsLong()
        ? null
        : Protocol.bytes(kept.getValue());
  }

  boolean has(Fact fact, RequestName name) {
    return get(fact, name) != null;
  }

  /** Null without the request. */
  @Nullable Exchange exchange(RequestName name) {
    byte[] request = get(Fact.REQUEST, name);
    return request == null ? null : Exchange.of(request, get(Fact.PREDICTION, name));
  }

  void put(Fact fact, RequestName name, byte[] value) {
    shelf.put(fact.of(name), value, clock.getAsLong());
  }

  void mark(Fact fact, RequestName name) {
    put(fact, name, new byte[0]);
  }

  void remove(Fact fact, RequestName name) {
    shelf.remove(fact.of(name));
  }

  /** Leaves a mark, since the request or its prediction may be yet to come. */
  void forget(RequestName name) {
    for (Fact fact : Fact.values()) {
      remove(fact, name);
    }
    mark(Fact.FORGOTTEN, name);
  }

  /** Frees some of what is past the retention. */
  void sweep() {
    shelf.sweep(clock.getAsLong() - retention, (key, kept) -> {});
  }

  /** When a sweep may next have work; {@code Long.MAX_VALUE} for never. */
  long due() {
    return shelf.oldest() == Long.MAX_VALUE ? Long.MAX_VALUE : shelf.oldest() + retention;
  }
}
