package io.tagstream.streams.examples;

import io.tagstream.avro.internal.KeptExample;
import io.tagstream.streams.common.ChecksummedCodec;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** One kind of a model's kept records, by number. */
final class KeptLog {
  private static final ChecksummedCodec<KeptExample> CODEC =
      new ChecksummedCodec<>(KeptExample::new, "kept example");

  private static final int BATCH_BYTES = 1 << 20;
  private static final int BATCH_ENTRIES = 2_000;

  private final KeyValueStore<String, byte[]> store;
  private final String prefix;

  KeptLog(KeyValueStore<String, byte[]> store, String prefix) {
    this.store = store;
    this.prefix = prefix;
  }

  @Nullable KeptExample get(long number) {
    byte[] stored = store.get(key(number));
    return stored == null ? null : CODEC.decode(stored);
  }

  void put(KeptExample example) {
    store.put(key(example.getNumber()), CODEC.encode(example));
  }

  void delete(long number) {
    store.put(key(number), null);
  }

  /** The first few from a number on: at most about a megabyte, and none only at the end. */
  List<KeptExample> read(long from) {
    return read(from, BATCH_ENTRIES);
  }

  List<KeptExample> read(long from, long atMost) {
    List<KeptExample> found = new ArrayList<>();
    try (KeyValueIterator<String, byte[]> entries = store.range(key(from), key(Long.MAX_VALUE))) {
      for (long bytes = 0;
          bytes < BATCH_BYTES
              && found.size() < Math.min(atMost, BATCH_ENTRIES)
              && entries.hasNext(); ) {
        byte[] stored = entries.next().value;
        bytes += stored.length;
        found.add(CODEC.decode(stored));
      }
    }
    return found;
  }

  private String key(long number) {
    return prefix + HexFormat.of().toHexDigits(number);
  }
}
