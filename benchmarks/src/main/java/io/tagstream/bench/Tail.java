package io.tagstream.bench;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** What is committed to a topic from now on. */
final class Tail implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final Duration PAUSE = Duration.ofMillis(10);

  private final KafkaConsumer<String, byte[]> consumer;
  private final List<TopicPartition> partitions;
  private final long start;

  Tail(String servers, String topic) {
    consumer =
        new KafkaConsumer<>(
            Map.of("bootstrap.servers", servers, "isolation.level", "read_committed"),
            new StringDeserializer(),
            new ByteArrayDeserializer());
    partitions =
        consumer.partitionsFor(topic).stream()
            .map(info -> new TopicPartition(topic, info.partition()))
            .toList();
    consumer.assign(partitions);
    consumer.seekToEnd(partitions);
    start = position();
  }

  private long end() {
    return consumer.endOffsets(partitions).values().stream().mapToLong(Long::longValue).sum();
  }

  private long position() {
    return partitions.stream().mapToLong(consumer::position).sum();
  }

  /** Watches the offsets alone, which leaves the cores to the side that is measured. */
  void awaitCount(int count) throws InterruptedException {
    for (long since = System.nanoTime(); end() - start < count; checkPatience(since)) {
      Thread.sleep(PAUSE.toMillis());
    }
  }

  void readUntil(BooleanSupplier done, Consumer<ConsumerRecord<String, byte[]>> reader) {
    for (long since = System.nanoTime(); !done.getAsBoolean(); checkPatience(since)) {
      consumer.poll(PAUSE).forEach(reader);
    }
  }

  /** Reads what is there already. */
  void catchUp(Consumer<ConsumerRecord<String, byte[]>> reader) {
    long end = end();
    readUntil(() -> position() >= end, reader);
  }

  private void checkPatience(long since) {
    if (Cost.secondsSince(since) > PATIENCE.toSeconds()) {
      throw new IllegalStateException("gave up waiting for " + partitions);
    }
  }

  @Override
  public void close() {
    consumer.close();
  }
}
