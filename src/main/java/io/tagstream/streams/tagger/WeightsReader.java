package io.tagstream.streams.tagger;

import static java.util.Objects.requireNonNull;

import io.tagstream.avro.internal.VersionKind;
import io.tagstream.avro.internal.WeightsPart;
import io.tagstream.data.Refusal;
import io.tagstream.model.VectorTables;
import io.tagstream.model.serving.Replica;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.streams.common.Heap;
import io.tagstream.streams.common.Parts;
import io.tagstream.streams.common.Protocol;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the records of the weights topic, and serves each version once its last part has arrived.
 */
public final class WeightsReader {
  private static final Logger LOG = LoggerFactory.getLogger(WeightsReader.class);
  private static final Pattern KEY = Pattern.compile("(.+)/([0-9a-f]{16})");

  private final ServedModels models;

  /**
   * Each model's last served version that is complete in this store. {@code models} may outlive the
   * store, and so be ahead of it.
   */
  private final Map<String, Long> storedVersions = new HashMap<>();

  private final PartStore store;

  /** Holds the records of the weights topic by their keys. */
  interface PartStore {
    byte @Nullable [] get(String key);

    /** Null deletes. */
    void put(String key, byte @Nullable [] value);

    /** In the order of their keys. */
    void forEach(String prefix, BiConsumer<String, byte[]> action);
  }

  WeightsReader(ServedModels models, PartStore store) {
    this.models = models;
    this.store = store;
  }

  /** For a process that runs no tagger. It keeps the records on the heap. */
  public static WeightsReader inMemory(ServedModels models) {
    return new WeightsReader(models, new MemoryStore(new TreeMap<>()));
  }

  private record MemoryStore(SortedMap<String, byte[]> parts) implements PartStore {
    @Override
    public byte @Nullable [] get(String key) {
      return parts.get(key);
    }

    @Override
    public void put(String key, byte @Nullable [] value) {
      parts.compute(key, (unused, before) -> value);
    }

    @Override
    public void forEach(String prefix, BiConsumer<String, byte[]> action) {
      parts.subMap(prefix, prefix + Character.MAX_VALUE).forEach(action);
    }
  }

  /** Whether a record with this key is needed to serve a model. */
  public static boolean isFor(String model, String key) {
    return key.startsWith(model + "/") || key.startsWith(ModelSettings.DIGEST_PREFIX);
  }

  /** Takes a record that the store held before a restart. */
  void restore(String key, byte[] value) {
    accept(key, value, false);
  }

  /** Takes the topic's next record. */
  public void read(@Nullable String key, byte @Nullable [] value) {
    if (key == null) {
      LOG.warn("A record without a key on the weights topic is not served");
    } else if (value == null) {
      store.put(key, null);
    } else {
      accept(key, value, true);
    }
  }

  /** An invalid record is not stored, so that it cannot overwrite a valid part. */
  private void accept(String key, byte[] value, boolean isNew) {
    try {
      Matcher keyParts = KEY.matcher(key);
      if (!keyParts.matches()) {
        throw new Refusal("the key names no model");
      }
      String name = keyParts.group(1);
      if (name.startsWith(ModelSettings.DIGEST_PREFIX)) {
        // A table of vectors is read when a base names it.
        if (isNew) {
          Protocol.WEIGHTS.decode(value);
          store.put(key, value);
        }
        return;
      }
      WeightsPart part = Protocol.WEIGHTS.decode(value);
      // A global store is checkpointed only every 10,000 records, so many are read again after a
      // crash.
      if (part.getVersion() <= storedVersions.getOrDefault(name, 0L)) {
        return;
      }
      if (isNew) {
        store.put(key, value);
      }
      if (part.getLast()) {
        applyVersion(
            name, HexFormat.fromHexDigitsToLong(keyParts.group(2)) - part.getIndex(), part);
        if (servedVersion(name) == part.getVersion()) {
          storedVersions.put(name, part.getVersion());
        }
      }
    } catch (Refusal | IOException e) {
      LOG.warn(
          "Record {} on the weights topic is not served: {}", Refusal.quote(key), e.getMessage());
    }
  }

  private long servedVersion(String name) {
    Replica replica = models.get(name);
    return replica == null ? 0 : replica.version();
  }

  private void applyVersion(String name, long firstPart, WeightsPart last) throws IOException {
    long version = last.getVersion();
    boolean withoutWeights =
        last.getKind() == VersionKind.HELD || last.getKind() == VersionKind.DELETED;
    // In the store, a HELD or DELETED record sorts after all weights, even those of later versions.
    if (version <= servedVersion(name)
        || (withoutWeights && version < models.missingVersions().getOrDefault(name, 0L))) {
      return;
    }
    IntFunction<byte @Nullable []> parts =
        index -> partData(Protocol.weightsKey(name, firstPart + index));
    models.markExists(name);
    try {
      switch (last.getKind()) {
        case BASE -> loadBase(name, last, parts);
        case CHANGES -> applyChanges(name, last, parts);
        case HELD -> models.markHeldBack(name, version);
        case DELETED -> models.remove(name);
      }
    } catch (Refusal | IOException damaged) {
      models.markMissing(name, version);
      throw damaged;
    } catch (OutOfMemoryError outOfMemory) {
      models.unload(name);
      LOG.error(
          "Model {} does not fit in this tagger's heap, and is not served; {}, or delete the model",
          name,
          Heap.ADVICE);
    }
    if (models.isUnavailable(name)) {
      models.markMissing(name, version);
    }
  }

  /** The old version is served while the new one loads, if both fit in the heap. */
  private void loadBase(String name, WeightsPart last, IntFunction<byte @Nullable []> parts)
      throws IOException {
    try {
      models.put(
          name,
          new Replica(
              Parts.read(last.getIndex() + 1, parts), last.getVersion(), this::openVectors));
    } catch (OutOfMemoryError outOfMemory) {
      if (models.isUnavailable(name)) {
        throw outOfMemory;
      }
      models.unload(name);
      loadBase(name, last, parts);
    }
  }

  /** Where a version is missing, the model is not served until the next base. */
  private void applyChanges(String name, WeightsPart last, IntFunction<byte @Nullable []> parts)
      throws IOException {
    Replica replica = models.get(name);
    if (replica != null && last.getVersion() == replica.version() + 1) {
      replica.apply(Parts.read(last.getIndex() + 1, parts));
      models.put(name, replica);
    } else if (replica != null) {
      LOG.warn(
          "Model {} lacks version {}, and is not served until it is published whole",
          name,
          replica.version() + 1);
      models.unload(name);
    }
  }

  /** Each learner task that needs a table publishes a copy. Any whole copy will do. */
  private InputStream openVectors(String table) throws IOException {
    Map<String, Integer> counts = new HashMap<>();
    List<String> whole = new ArrayList<>();
    store.forEach(
        table,
        (key, value) -> {
          if (whole.isEmpty()) {
            String copy = key.substring(0, key.lastIndexOf('/'));
            int count = counts.merge(copy, 1, Integer::sum);
            WeightsPart part = Protocol.WEIGHTS.decode(value);
            if (part.getLast() && part.getIndex() + 1 == count) {
              whole.add(copy);
            }
          }
        });
    if (whole.isEmpty()) {
      return VectorTables.Source.NONE.open(table);
    }
    String copy = whole.get(0);
    return Parts.read(
        requireNonNull(counts.get(copy)), index -> partData(Protocol.weightsKey(copy, index)));
  }

  private byte @Nullable [] partData(String key) {
    byte[] value = store.get(key);
    return value == null ? null : Protocol.bytes(Protocol.WEIGHTS.decode(value).getData());
  }
}
