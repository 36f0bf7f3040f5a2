package io.tagstream.streams.feedback;

import io.tagstream.avro.internal.Kept;
import io.tagstream.data.Limits;
import io.tagstream.io.Codec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * The entries of a state store under one key prefix, with an index by time so that old ones can be
 * expired.
 */
final class ExpiringStore {
  /** Keeps the transaction short when many entries expire at once. */
  private static final int MAX_EXPIRED_PER_CALL = 2_000;

  private static final Codec<Kept> ENTRIES = new Codec<>(Kept::new);
  private static final int TIME_DIGITS = 16;

  private final KeyValueStore<String, byte[]> store;
  private final String entryPrefix;
  private final String indexPrefix;

  /** No entry is older. Scans start here, and so skip the tombstones of expired entries. */
  private long oldest;

  ExpiringStore(KeyValueStore<String, byte[]> store, String prefix) {
    this.store = store;
    this.entryPrefix = prefix + "/";
    this.indexPrefix = prefix + "-by-age/";
  }

  @Nullable Kept get(String key) {
    byte[] stored = store.get(entryPrefix + key);
    return stored == null ? null : ENTRIES.decodeAvro(stored);
  }

  void put(String key, byte[] value, long storedAt) {
    store.put(entryPrefix + key, ENTRIES.encode(new Kept(storedAt, ByteBuffer.wrap(value))));
    store.put(indexPrefixAt(storedAt) + key, new byte[0]);
    oldest = Math.min(oldest, storedAt);
  }

  /** Leaves the entry's index key for {@link #expire} to delete, as replacing an entry does. */
  void remove(String key) {
    store.delete(entryPrefix + key);
  }

  /**
   * Removes a batch of the entries whose keys start with a prefix and that were stored at or before
   * a time, from a key on. Returns the key to go on from, or null at the end.
   */
  @Nullable String removeAll(String prefix, String from, long until) {
    List<KeyValue<String, byte[]>> batch = new ArrayList<>();
    try (KeyValueIterator<String, byte[]> all = store.range(entryPrefix + from, null)) {
      for (long bytes = 0;
          all.hasNext()
              && all.peekNextKey().startsWith(entryPrefix + prefix)
              && batch.size() < MAX_EXPIRED_PER_CALL
              && bytes < Limits.RECORD_BYTES; ) {
        batch.add(all.next());
        bytes += batch.get(batch.size() - 1).value.length;
      }
    }
    for (KeyValue<String, byte[]> entry : batch) {
      long since = ENTRIES.decodeAvro(entry.value).getSince();
      if (since <= until) {
        store.put(entry.key, null);
        store.put(indexPrefixAt(since) + entry.key.substring(entryPrefix.length()), null);
      }
    }
    return batch.isEmpty()
        ? null
        : batch.get(batch.size() - 1).key.substring(entryPrefix.length()) + '\0';
  }

  /** A lower bound on the times of the entries; {@code Long.MAX_VALUE} once all have expired. */
  long oldest() {
    return oldest;
  }

  /** Removes a batch of the entries stored at or before a time, and passes each to the callback. */
  void expire(long until, BiConsumer<String, Kept> onExpired) {
    if (oldest > until) {
      return;
    }
    for (String indexKey : expiredIndexKeys(until)) {
      store.put(indexKey, null);
      String key = indexKey.substring(indexPrefix.length() + TIME_DIGITS);
      Kept entry = get(key);
      if (entry != null && entry.getSince() <= until) {
        store.put(entryPrefix + key, null);
        onExpired.accept(key, entry);
      }
    }
  }

  private List<String> expiredIndexKeys(long until) {
    List<String> indexKeys = new ArrayList<>();
    try (KeyValueIterator<String, byte[]> byAge =
        store.range(indexPrefixAt(oldest), indexPrefixAt(Long.MAX_VALUE))) {
      while (byAge.hasNext()) {
        String indexKey = byAge.next().key;
        oldest =
            HexFormat.fromHexDigitsToLong(
                indexKey, indexPrefix.length(), indexPrefix.length() + TIME_DIGITS);
        if (oldest > until || indexKeys.size() == MAX_EXPIRED_PER_CALL) {
          return indexKeys;
        }
        indexKeys.add(indexKey);
      }
    }
    oldest = Long.MAX_VALUE;
    return indexKeys;
  }

  private String indexPrefixAt(long time) {
    return indexPrefix + HexFormat.of().toHexDigits(time);
  }
}
