package io.tagstream.streams.tagger;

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
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies the weights topic into the global store, and serves each version once its last part has
 * arrived.
 */
public final class WeightsProcessor implements Processor<String, byte[], Void, Void> {
  public static final String STORE = "tagstream-published";

  private static final Logger LOG = LoggerFactory.getLogger(WeightsProcessor.class);
  private static final Pattern KEY = Pattern.compile("(.+)/([0-9a-f]{16})");

  private final ServedModels models;

  /**
   * Each model's last served version that is complete in this store. {@code models} may outlive the
   * store, and so be ahead of it.
   */
  private final Map<String, Long> storedVersions = new HashMap<>();

  private KeyValueStore<String, byte[]> store;

  WeightsProcessor(ServedModels models) {
    this.models = models;
  }

  /**
   * Kafka Streams does not replay a store that survived a restart, so the models are rebuilt from
   * its contents.
   */
  @Override
  public void init(ProcessorContext<Void, Void> context) {
    store = context.getStateStore(STORE);
    try (KeyValueIterator<String, byte[]> stored = store.all()) {
      stored.forEachRemaining(part -> accept(part.key, part.value, false));
    }
  }

  @Override
  public void process(Record<String, byte[]> record) {
    if (record.key() == null) {
      LOG.warn("A record without a key on the weights topic is not served");
    } else if (record.value() == null) {
      store.put(record.key(), null);
    } else {
      accept(record.key(), record.value(), true);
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
    try (KeyValueIterator<String, byte[]> parts = store.prefixScan(table, new StringSerializer())) {
      while (parts.hasNext()) {
        KeyValue<String, byte[]> stored = parts.next();
        String copy = stored.key.substring(0, stored.key.lastIndexOf('/'));
        int count = counts.merge(copy, 1, Integer::sum);
        WeightsPart part = Protocol.WEIGHTS.decode(stored.value);
        if (part.getLast() && part.getIndex() + 1 == count) {
          return Parts.read(count, index -> partData(Protocol.weightsKey(copy, index)));
        }
      }
    }
    return VectorTables.Source.NONE.open(table);
  }

  private byte @Nullable [] partData(String key) {
    byte[] value = store.get(key);
    return value == null ? null : Protocol.bytes(Protocol.WEIGHTS.decode(value).getData());
  }
}
