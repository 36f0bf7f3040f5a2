package io.tagstream.service.client;

import io.tagstream.service.cluster.Cluster;
import io.tagstream.streams.common.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Follows a topic from a little before its end, and skips ahead when it has fallen far behind. */
public final class RecentRecordsConsumer implements AutoCloseable {
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(1);
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(10);

  private final KafkaConsumer<byte[], byte[]> consumer;
  private final long maxLag;

  /** It stays within {@code maxLag} records of each partition's end. */
  public RecentRecordsConsumer(Connection connection, Topic topic, long maxLag) {
    this.consumer = connection.newConsumer(topic);
    this.maxLag = maxLag;
    consumer.seekToBeginning(consumer.assignment());
  }

  /** Passes the new records to the reader, for at most a second. */
  public void read(Consumer<ConsumerRecord<byte[], byte[]>> reader) {
    Instant deadline = Instant.now().plus(READ_TIMEOUT);
    Map<TopicPartition, Long> ends =
        consumer.endOffsets(consumer.assignment(), Cluster.SHORT_TIMEOUT);
    ends.forEach(
        (partition, end) -> {
          if (consumer.position(partition, Cluster.SHORT_TIMEOUT) < end - maxLag) {
            consumer.seek(partition, end - maxLag);
          }
        });
    while (Instant.now().isBefore(deadline)
        && ends.entrySet().stream()
            .anyMatch(
                end -> consumer.position(end.getKey(), Cluster.SHORT_TIMEOUT) < end.getValue())) {
      consumer.poll(POLL_TIMEOUT).forEach(reader);
    }
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }
}
