package io.tagstream.streams.feedback;

import io.tagstream.avro.internal.Kept;
import io.tagstream.io.Codec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** A part of a store whose entries can be found by key, and taken out by age. */
final class AgingEntries {
  /** Entries that one sweep looks at, which keeps its transaction short. */
  private static final int BATCH = 2_000;

  private static final Codec<Kept> KEPT = new Codec<>(Kept::new);
  private static final int TIME_DIGITS = 16;

  private final KeyValueStore<String, byte[]> store;
  private final String entries;
  private final String index;

  /** No entry is older. Scans start here, and so skip the tombstones of earlier sweeps. */
  private long oldest;

  AgingEntries(KeyValueStore<String, byte[]> store, String name) {
    this.store = store;
    this.entries = name + "/";
    this.index = name + "-by-age/";
  }

  @Nullable Kept get(String key) {
    byte[] stored = store.get(entries + key);
    return stored == null ? null : KEPT.decodeAvro(stored);
  }

  void put(String key, byte[] value, long since) {
    store.put(entries + key, KEPT.encode(new Kept(since, ByteBuffer.wrap(value))));
    store.put(indexAt(since) + key, new byte[0]);
    oldest = Math.min(oldest, since);
  }

  /** A sweep will clear its place in the index, as it does for an entry that was replaced. */
  void remove(String key) {
    store.delete(entries + key);
  }

  /** A time that no entry is older than; {@code Long.MAX_VALUE} once it is swept empty. */
  long oldest() {
    return oldest;
  }

  /** Removes a batch of the entries that were put at or before a time, and hands each over. */
  void sweep(long until, BiConsumer<String, Kept> removed) {
    if (oldest > until) {
      return;
    }
    for (String place : due(until)) {
      store.put(place, null);
      String key = place.substring(index.length() + TIME_DIGITS);
      Kept kept = get(key);
      if (kept != null && kept.getSince() <= until) {
        store.put(entries + key, null);
        removed.accept(key, kept);
      }
    }
  }

  private List<String> due(long until) {
    List<String> places = new ArrayList<>();
    try (KeyValueIterator<String, byte[]> byAge =
        store.range(indexAt(oldest), indexAt(Long.MAX_VALUE))) {
      while (byAge.hasNext()) {
        String place = byAge.next().key;
        oldest = HexFormat.fromHexDigitsToLong(place, index.length(), index.length() + TIME_DIGITS);
        if (oldest > until || places.size() == BATCH) {
          return places;
        }
        places.add(place);
      }
    }
    oldest = Long.MAX_VALUE;
    return places;
  }

  private String indexAt(long time) {
    return index + HexFormat.of().toHexDigits(time);
  }
}
