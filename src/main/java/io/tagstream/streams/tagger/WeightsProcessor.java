package io.tagstream.streams.tagger;

import java.util.function.BiConsumer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** Follows the weights topic with the global store. */
public final class WeightsProcessor implements Processor<String, byte[], Void, Void> {
  public static final String STORE = "tagstream-published";

  private final ServedModels models;
  private WeightsReader reader;

  WeightsProcessor(ServedModels models) {
    this.models = models;
  }

  /**
   * Kafka Streams does not replay a store that survived a restart, so the models are rebuilt from
   * its contents.
   */
  @Override
  public void init(ProcessorContext<Void, Void> context) {
    KeyValueStore<String, byte[]> store = context.getStateStore(STORE);
    reader = new WeightsReader(models, new GlobalStore(store));
    try (KeyValueIterator<String, byte[]> stored = store.all()) {
      stored.forEachRemaining(part -> reader.restore(part.key, part.value));
    }
  }

  @Override
  public void process(Record<String, byte[]> record) {
    reader.read(record.key(), record.value());
  }

  private record GlobalStore(KeyValueStore<String, byte[]> store)
      implements WeightsReader.PartStore {
    @Override
    public byte @Nullable [] get(String key) {
      return store.get(key);
    }

    @Override
    public void put(String key, byte @Nullable [] value) {
      store.put(key, value);
    }

    @Override
    public void forEach(String prefix, BiConsumer<String, byte[]> action) {
      try (KeyValueIterator<String, byte[]> parts =
          store.prefixScan(prefix, new StringSerializer())) {
        parts.forEachRemaining(part -> action.accept(part.key, part.value));
      }
    }
  }
}
