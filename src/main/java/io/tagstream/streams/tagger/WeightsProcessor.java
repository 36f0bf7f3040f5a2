package io.tagstream.streams.tagger;

import io.tagstream.avro.internal.VersionKind;
import io.tagstream.avro.internal.WeightsPart;
import io.tagstream.data.Refusal;
import io.tagstream.model.serving.Replica;
import io.tagstream.streams.common.Heap;
import io.tagstream.streams.common.Parts;
import io.tagstream.streams.common.Protocol;
import java.io.IOException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stages the weights topic in the global store, and serves each version once its last part is in.
 */
public final class WeightsProcessor implements Processor<String, byte[], Void, Void> {
  public static final String STORE = "tagstream-published";

  private static final Logger LOG = LoggerFactory.getLogger(WeightsProcessor.class);
  private static final Pattern KEY = Pattern.compile("(.+)/([0-9a-f]{16})");

  private final ServedModels models;

  /** The served versions that this store holds. The models may outlive a store, and be ahead. */
  private final Map<String, Long> whole = new HashMap<>();

  private KeyValueStore<String, byte[]> store;

  WeightsProcessor(ServedModels models) {
    this.models = models;
  }

  /**
   * A store that outlived a restart is not replayed, so the models are rebuilt from what it holds.
   */
  @Override
  public void init(ProcessorContext<Void, Void> context) {
    store = context.getStateStore(STORE);
    try (KeyValueIterator<String, byte[]> staged = store.all()) {
      staged.forEachRemaining(part -> take(part.key, part.value, false));
    }
  }

  @Override
  public void process(Record<String, byte[]> record) {
    if (record.key() == null) {
      LOG.warn("A record without a key on the weights topic is not served");
    } else if (record.value() == null) {
      store.put(record.key(), null);
    } else {
      take(record.key(), record.value(), true);
    }
  }

  /** Junk is not staged, so that it cannot take the place of a part. */
  private void take(String key, byte[] value, boolean stage) {
    try {
      Matcher place = KEY.matcher(key);
      if (!place.matches()) {
        throw new Refusal("the key names no model");
      }
      String name = place.group(1);
      WeightsPart part = Protocol.WEIGHTS.decode(value);
      // Streams notes its place only every 10,000 records, so after a crash many come again.
      if (part.getVersion() <= whole.getOrDefault(name, 0L)) {
        return;
      }
      if (stage) {
        store.put(key, value);
      }
      if (part.getLast()) {
        serve(name, HexFormat.fromHexDigitsToLong(place.group(2)) - part.getIndex(), part);
        if (served(name) == part.getVersion()) {
          whole.put(name, part.getVersion());
        }
      }
    } catch (Refusal | IOException e) {
      LOG.warn(
          "Record {} on the weights topic is not served: {}", Refusal.quote(key), e.getMessage());
    }
  }

  private long served(String name) {
    Replica replica = models.get(name);
    return replica == null ? 0 : replica.version();
  }

  private void serve(String name, long firstPart, WeightsPart last) throws IOException {
    long version = last.getVersion();
    boolean notice = last.getKind() == VersionKind.HELD || last.getKind() == VersionKind.DELETED;
    // In the store a notice follows the parts, even those of later versions.
    if (version <= served(name)
        || (notice && version < models.missingVersions().getOrDefault(name, 0L))) {
      return;
    }
    IntFunction<byte @Nullable []> parts =
        index -> data(Protocol.weightsKey(name, firstPart + index));
    models.expect(name);
    try {
      switch (last.getKind()) {
        case BASE -> replace(name, last, parts);
        case CHANGES -> advance(name, last, parts);
        case HELD -> models.hold(name, version);
        case DELETED -> models.remove(name);
      }
    } catch (Refusal | IOException damaged) {
      models.noteMissing(name, version);
      throw damaged;
    } catch (OutOfMemoryError full) {
      models.lose(name);
      LOG.error(
          "Model {} does not fit in this tagger's heap, and is not served; {}, or delete the model",
          name,
          Heap.ADVICE);
    }
    if (models.isUnavailable(name)) {
      models.noteMissing(name, version);
    }
  }

  /** The old version is served while the new one loads, if the heap has room for both. */
  private void replace(String name, WeightsPart last, IntFunction<byte @Nullable []> parts)
      throws IOException {
    try {
      models.put(name, new Replica(Parts.read(last.getIndex() + 1, parts), last.getVersion()));
    } catch (OutOfMemoryError full) {
      if (models.isUnavailable(name)) {
        throw full;
      }
      models.lose(name);
      replace(name, last, parts);
    }
  }

  /** Where a version is missing, the model is not served until the next base. */
  private void advance(String name, WeightsPart last, IntFunction<byte @Nullable []> parts)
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
      models.lose(name);
    }
  }

  private byte @Nullable [] data(String key) {
    byte[] value = store.get(key);
    return value == null ? null : Protocol.bytes(Protocol.WEIGHTS.decode(value).getData());
  }
}
