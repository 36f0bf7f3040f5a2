package io.tagstream.streams.learner;

import io.tagstream.avro.internal.Ledger;
import io.tagstream.streams.common.Protocol;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** One model's place in the learner's state store: a ledger, and shelves of numbered entries. */
final class ModelStore {
  static final String NAME = "models";

  private static final String LEDGER = "ledger/";
  private static final int BATCH_BYTES = 1 << 20;
  private static final int BATCH_ENTRIES = 2_000;

  /** The kinds of entries. Titles are stored. */
  enum Shelf {
    JOURNAL,
    SNAPSHOT,
    VERSION,
    GENERATION,
    /** The parts that come before a command. */
    STAGED;

    private final String title = name().toLowerCase(Locale.ROOT);
  }

  private final KeyValueStore<String, byte[]> store;
  private final String model;

  ModelStore(KeyValueStore<String, byte[]> store, String model) {
    this.store = store;
    this.model = model;
  }

  /** The names of all models in a store. */
  static List<String> models(KeyValueStore<String, byte[]> store) {
    List<String> names = new ArrayList<>();
    try (KeyValueIterator<String, byte[]> ledgers =
        store.prefixScan(LEDGER, new StringSerializer())) {
      ledgers.forEachRemaining(ledger -> names.add(ledger.key.substring(LEDGER.length())));
    }
    return names;
  }

  /** An empty ledger for a name that has none. */
  Ledger readLedger() {
    byte[] stored = store.get(LEDGER + model);
    return stored == null ? new Ledger() : Protocol.LEDGERS.decode(stored);
  }

  void writeLedger(byte @Nullable [] ledger) {
    store.put(LEDGER + model, ledger);
  }

  /** The entries from a number on, null where there is none; as many as make a batch. */
  List<byte @Nullable []> read(Shelf shelf, long from, long to) {
    List<byte @Nullable []> entries = new ArrayList<>();
    for (long bytes = 0;
        from + entries.size() < to && bytes < BATCH_BYTES && entries.size() < BATCH_ENTRIES; ) {
      byte[] entry = store.get(key(shelf, from + entries.size()));
      entries.add(entry);
      bytes += entry == null ? 0 : entry.length;
    }
    return entries;
  }

  /** All the entries of a shelf, in order. */
  List<byte[]> readAll(Shelf shelf) {
    List<byte[]> entries = new ArrayList<>();
    scan(shelf, entry -> entries.add(entry.value));
    return entries;
  }

  /** The number after a shelf's last entry, and at least the given one. */
  long end(Shelf shelf, long atLeast) {
    try (KeyValueIterator<String, byte[]> last =
        store.reverseRange(key(shelf, atLeast), key(shelf, Long.MAX_VALUE))) {
      String key = last.hasNext() ? last.next().key : null;
      return key == null
          ? atLeast
          : HexFormat.fromHexDigitsToLong(key.substring(key.lastIndexOf('/') + 1)) + 1;
    }
  }

  void write(Shelf shelf, long number, byte @Nullable [] entry) {
    store.put(key(shelf, number), entry);
  }

  void clear(Shelf shelf) {
    List<String> keys = new ArrayList<>();
    scan(shelf, entry -> keys.add(entry.key));
    keys.forEach(key -> store.put(key, null));
  }

  private void scan(Shelf shelf, Consumer<KeyValue<String, byte[]>> reader) {
    try (KeyValueIterator<String, byte[]> all =
        store.range(key(shelf, 0), key(shelf, Long.MAX_VALUE))) {
      all.forEachRemaining(reader);
    }
  }

  private String key(Shelf shelf, long number) {
    return shelf.title + "/" + model + "/" + HexFormat.of().toHexDigits(number);
  }
}
