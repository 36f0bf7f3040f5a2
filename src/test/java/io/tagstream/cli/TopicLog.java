package io.tagstream.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Reads a topic as an outside program would. */
final class TopicLog {
  private TopicLog() {}

  /** Every value committed so far. */
  static List<byte[]> values(String servers, String topic) throws Exception {
    return records(servers, topic).stream().map(ConsumerRecord::value).toList();
  }

  static List<ConsumerRecord<byte[], byte[]>> records(String servers, String topic)
      throws Exception {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            servers,
            "isolation.level",
            "read_committed",
            "auto.offset.reset",
            "earliest",
            "fetch.max.wait.ms",
            10,
            "max.poll.records",
            Integer.MAX_VALUE);
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(
          consumer.partitionsFor(topic).stream()
              .map(partition -> new TopicPartition(topic, partition.partition()))
              .toList());
      if (consumer.assignment().isEmpty()) {
        return List.of();
      }
      Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
      List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
      Await.until(
          topic + " is read",
          () -> {
            consumer.poll(Duration.ofMillis(20)).forEach(records::add);
            return ends.keySet().stream().allMatch(at -> consumer.position(at) >= ends.get(at));
          });
      return records;
    }
  }

  static List<String> texts(String servers, String topic) throws Exception {
    return values(servers, topic).stream()
        .filter(Objects::nonNull)
        .map(value -> new String(value, UTF_8))
        .toList();
  }

  static void produce(String servers, String topic, Stream<String> values) {
    send(servers, values.map(value -> new ProducerRecord<>(topic, value.getBytes(UTF_8))));
  }

  static void produceTombstone(String servers, String topic) {
    send(servers, Stream.of(new ProducerRecord<>(topic, null)));
  }

  private static void send(String servers, Stream<ProducerRecord<byte[], byte[]>> records) {
    try (KafkaProducer<byte[], byte[]> producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", servers),
            new ByteArraySerializer(),
            new ByteArraySerializer())) {
      records.forEach(producer::send);
    }
  }
}
