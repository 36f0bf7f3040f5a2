package io.tagstream.streams.feedback;

import io.tagstream.avro.internal.Kept;
import io.tagstream.streams.common.Protocol;
import java.time.Duration;
import java.util.function.LongSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** Requests, their predictions and their status, kept for {@code feedback-retention}. */
final class RequestStore {
  /**
   * Each kind is a separate entry, so that writing one reads no other, and none outgrows a
   * changelog record. The names are part of the stored keys.
   */
  enum Kind {
    REQUEST,
    PREDICTION,
    /** The prediction was picked for review before its request came. */
    PICKED,
    /** The SHA-256 of the last example made of it. */
    TAUGHT,
    FORGOTTEN;

    private String storeKey(RequestKey key) {
      return name() + "/" + key.encode();
    }
  }

  /** Released state has this prefix, so it cannot change. */
  private static final String KEY_PREFIX = "memory";

  private final ExpiringStore entries;
  private final long retentionMs;
  private final LongSupplier clock;

  RequestStore(KeyValueStore<String, byte[]> store, Duration retention, LongSupplier clock) {
    this.entries = new ExpiringStore(store, KEY_PREFIX);
    this.retentionMs = retention.toMillis();
    this.clock = clock;
  }

  byte @Nullable [] get(Kind kind, RequestKey key) {
    Kept entry = entries.get(kind.storeKey(key));
    return entry == null || entry.getSince() + retentionMs <= clock.getAsLong()
        ? null
        : Protocol.bytes(entry.getValue());
  }

  boolean has(Kind kind, RequestKey key) {
    return get(kind, key) != null;
  }

  /** Null if the request is not stored. */
  @Nullable StoredRequest request(RequestKey key) {
    byte[] request = get(Kind.REQUEST, key);
    return request == null ? null : StoredRequest.decode(request, get(Kind.PREDICTION, key));
  }

  void put(Kind kind, RequestKey key, byte[] value) {
    entries.put(kind.storeKey(key), value, clock.getAsLong());
  }

  void mark(Kind kind, RequestKey key) {
    put(kind, key, new byte[0]);
  }

  void remove(Kind kind, RequestKey key) {
    entries.remove(kind.storeKey(key));
  }

  /**
   * Deletes the entries and leaves a marker, since the request or its prediction may still arrive.
   */
  void forget(RequestKey key) {
    for (Kind kind : Kind.values()) {
      remove(kind, key);
    }
    mark(Kind.FORGOTTEN, key);
  }

  /** Deletes a batch of the entries that are past the retention. */
  void expire() {
    entries.expire(clock.getAsLong() - retentionMs, (storeKey, entry) -> {});
  }

  /** The earliest time at which an entry can expire; {@code Long.MAX_VALUE} for never. */
  long nextExpiry() {
    return entries.oldest() == Long.MAX_VALUE ? Long.MAX_VALUE : entries.oldest() + retentionMs;
  }
}
