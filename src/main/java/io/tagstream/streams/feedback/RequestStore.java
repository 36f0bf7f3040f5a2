package io.tagstream.streams.feedback;

import io.tagstream.avro.internal.Kept;
import io.tagstream.streams.common.Protocol;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.state.KeyValueIterator;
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

  private static final String DELETED_PREFIX = "deleted/";

  /** A model's deletion whose entries are still being removed, from a key of a kind on. */
  private record Purge(long deletedAt, Kind kind, String from) {}

  private final KeyValueStore<String, byte[]> store;
  private final Map<String, Purge> purges = new LinkedHashMap<>();
  private final ExpiringStore entries;
  private final long retentionMs;
  private final LongSupplier clock;

  RequestStore(KeyValueStore<String, byte[]> store, Duration retention, LongSupplier clock) {
    this.entries = new ExpiringStore(store, KEY_PREFIX);
    this.retentionMs = retention.toMillis();
    this.clock = clock;
    this.store = store;
    try (KeyValueIterator<String, byte[]> deleted =
        store.prefixScan(DELETED_PREFIX, new StringSerializer())) {
      deleted.forEachRemaining(
          entry ->
              startPurge(
                  entry.key.substring(DELETED_PREFIX.length()),
                  ByteBuffer.wrap(entry.value).getLong()));
    }
  }

  /** All that is stored for a model is gone at once. {@link #expire} then removes it in batches. */
  void deleteModel(String model) {
    long now = clock.getAsLong();
    store.put(DELETED_PREFIX + model, ByteBuffer.allocate(Long.BYTES).putLong(now).array());
    startPurge(model, now);
  }

  private void startPurge(String model, long deletedAt) {
    purges.put(model, purge(model, deletedAt, Kind.values()[0]));
  }

  private static Purge purge(String model, long deletedAt, Kind kind) {
    return new Purge(deletedAt, kind, kind.storeKey(new RequestKey(model, "")));
  }

  private void continuePurge(String model, Purge purge) {
    String next =
        entries.removeAll(
            purge.kind.storeKey(new RequestKey(model, "")), purge.from, purge.deletedAt);
    if (next != null) {
      purges.put(model, new Purge(purge.deletedAt, purge.kind, next));
    } else if (purge.kind.ordinal() + 1 < Kind.values().length) {
      purges.put(model, purge(model, purge.deletedAt, Kind.values()[purge.kind.ordinal() + 1]));
    } else {
      purges.remove(model);
      store.put(DELETED_PREFIX + model, null);
    }
  }

  byte @Nullable [] get(Kind kind, RequestKey key) {
    Kept entry = entries.get(kind.storeKey(key));
    Purge purge = purges.get(key.model());
    return entry == null
            || entry.getSince() + retentionMs <= clock.getAsLong()
            || (purge != null && entry.getSince() <= purge.deletedAt)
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

  /** Deletes a batch of the entries that are past the retention, and one of a deleted model's. */
  void expire() {
    entries.expire(clock.getAsLong() - retentionMs, (storeKey, entry) -> {});
    purges.entrySet().stream()
        .findFirst()
        .ifPresent(first -> continuePurge(first.getKey(), first.getValue()));
  }

  /** The earliest time at which an entry can expire; {@code Long.MAX_VALUE} for never. */
  long nextExpiry() {
    if (!purges.isEmpty()) {
      return 0;
    }
    return entries.oldest() == Long.MAX_VALUE ? Long.MAX_VALUE : entries.oldest() + retentionMs;
  }
}
