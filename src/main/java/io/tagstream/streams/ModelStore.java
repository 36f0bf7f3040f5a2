package io.tagstream.streams;

import io.tagstream.avro.internal.Ledger;
import io.tagstream.model.Model;
import io.tagstream.model.ModelFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * One model's place in the learner's state store: a ledger, a snapshot in parts, and a journal of
 * the records learned since.
 */
final class ModelStore {
  static final String NAME = "models";

  private static final String LEDGER = "ledger/";

  private final KeyValueStore<String, byte[]> store;
  private final String model;

  ModelStore(KeyValueStore<String, byte[]> store, String model) {
    this.store = store;
    this.model = model;
  }

  /** The names of all models in a store. */
  static List<String> models(KeyValueStore<String, byte[]> store) {
    return keys(store, LEDGER).stream().map(key -> key.substring(LEDGER.length())).toList();
  }

  private static List<String> keys(KeyValueStore<String, byte[]> store, String prefix) {
    List<String> keys = new ArrayList<>();
    try (KeyValueIterator<String, byte[]> entries =
        store.prefixScan(prefix, new StringSerializer())) {
      entries.forEachRemaining(entry -> keys.add(entry.key));
    }
    return keys;
  }

  Ledger readLedger() {
    return Protocol.LEDGERS.decode(store.get(LEDGER + model));
  }

  void writeLedger(Ledger ledger) {
    store.put(LEDGER + model, Protocol.LEDGERS.encode(ledger));
  }

  byte @Nullable [] readJournal(long entry) {
    return store.get(key("journal", entry));
  }

  void writeJournal(long entry, byte[] routed) {
    store.put(key("journal", entry), routed);
  }

  Model readSnapshot(Ledger ledger) {
    return read("snapshot", ledger.getSnapshotParts());
  }

  /** Replaces the snapshot, drops the journal up to its end, and notes both in the ledger. */
  void writeSnapshot(Model learned, Ledger ledger, long journalEnd) {
    Parts.Written written =
        Parts.write(
            out -> ModelFile.write(learned, out),
            (index, part, last) -> store.put(key("snapshot", index), part));
    drop("snapshot", written.parts(), ledger.getSnapshotParts());
    drop("journal", ledger.getJournalStart(), journalEnd);
    ledger.setSnapshotParts(written.parts());
    ledger.setSnapshotBytes(written.bytes());
    ledger.setJournalStart(journalEnd);
  }

  /** Keeps a part of an import. The first part clears away any import that was abandoned. */
  void stage(String id, long index, byte[] part) {
    if (index == 0) {
      keys(store, "import/" + model + "/").forEach(key -> store.put(key, null));
    }
    store.put("import/" + model + "/" + id + "/" + index, part);
  }

  /** Reads an import's parts, and drops them whether or not they are a model. */
  Model takeStaged(String id, int parts) {
    String prefix = "import/" + model + "/" + id + "/";
    try {
      return read(parts, index -> prefix + index);
    } finally {
      keys(store, prefix).forEach(key -> store.put(key, null));
    }
  }

  private Model read(String kind, int parts) {
    return read(parts, index -> key(kind, index));
  }

  private Model read(int parts, IntFunction<String> keys) {
    try {
      return ModelFile.read(Parts.read(parts, index -> store.get(keys.apply(index))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void drop(String kind, long from, long to) {
    for (long number = from; number < to; number++) {
      store.put(key(kind, number), null);
    }
  }

  private String key(String kind, long number) {
    return kind + "/" + model + "/" + HexFormat.of().toHexDigits(number);
  }
}
