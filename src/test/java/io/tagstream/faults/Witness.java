package io.tagstream.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.avro.MetricRecord;
import io.tagstream.avro.PredictionRecord;
import io.tagstream.io.Predictions;
import io.tagstream.streams.common.Protocol;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** All that the service has committed to its output topics, as an outside program sees it. */
final class Witness implements AutoCloseable {
  private static final long STALE_MILLIS = 5_000;

  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Map<String, NavigableMap<Long, Long>> firstServed = new HashMap<>();
  private final List<String> stale = new ArrayList<>();
  private final Map<Integer, List<PredictionRecord>> replies = new HashMap<>();
  private final Map<String, List<MetricRecord>> scores = new HashMap<>();
  private final Map<String, Long> learned = new HashMap<>();
  private final List<String> deadLetters = new ArrayList<>();
  private final Map<List<String>, List<String>> piped = new HashMap<>();
  private int answered;

  Witness(String servers) {
    consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                servers,
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                100,
                "fetch.min.bytes",
                100_000),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer());
    consumer.assign(
        Stream.of("predictions", "metrics", "dead-letters", "masked", "flat")
            .flatMap(topic -> consumer.partitionsFor("tagstream." + topic).stream())
            .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
            .toList());
  }

  /** Takes in what has come. */
  Witness look() {
    for (boolean more = true; more; ) {
      var records = consumer.poll(Duration.ofMillis(5));
      records.forEach(this::note);
      more = !records.isEmpty();
    }
    while (replies.containsKey(answered)) {
      answered++;
    }
    return this;
  }

  private void note(ConsumerRecord<byte[], byte[]> record) {
    if (record.topic().endsWith("predictions")) {
      PredictionRecord reply = Predictions.CODEC.decode(record.value());
      replies
          .computeIfAbsent(
              Integer.valueOf(new String(record.key(), UTF_8)), key -> new ArrayList<>())
          .add(reply);
      if (reply.getVersion() != null) {
        checkFreshness(record, reply);
      }
    } else if (record.topic().endsWith("dead-letters")) {
      deadLetters.add(new String(record.value(), UTF_8));
    } else if (List.of(PipelineLoad.MASKED, PipelineLoad.FLAT).contains(record.topic())) {
      piped
          .computeIfAbsent(
              List.of(record.topic(), new String(record.key(), UTF_8)), key -> new ArrayList<>())
          .add(new String(record.value(), UTF_8));
    } else {
      MetricRecord metric = Protocol.METRICS.decode(record.value());
      scores.computeIfAbsent(metric.getModel(), model -> new ArrayList<>()).add(metric);
      learned.merge(metric.getModel(), metric.getExamples(), Math::max);
    }
  }

  /** One tagger answers a partition, and the next must not start far behind it. */
  private void checkFreshness(ConsumerRecord<byte[], byte[]> record, PredictionRecord reply) {
    NavigableMap<Long, Long> earlier =
        firstServed.computeIfAbsent(
            reply.getModel() + "/" + record.partition(), key -> new TreeMap<>());
    Map.Entry<Long, Long> later = earlier.higherEntry(reply.getVersion());
    if (later != null && later.getValue() < record.timestamp() - STALE_MILLIS) {
      stale.add(
          reply.getModel()
              + " answered at version "
              + reply.getVersion()
              + ", long after "
              + later.getKey());
    }
    earlier.putIfAbsent(reply.getVersion(), record.timestamp());
  }

  List<String> stale() {
    return stale;
  }

  /** Whether it has read all that is committed. */
  boolean isAtEnd() {
    return consumer.endOffsets(consumer.assignment()).entrySet().stream()
        .allMatch(end -> look().consumer.position(end.getKey()) >= end.getValue());
  }

  long learned(String model) {
    return learned.getOrDefault(model, 0L);
  }

  /** The count of requests before the first that has no reply. */
  int answered() {
    return answered;
  }

  List<PredictionRecord> replies(int request) {
    return replies.getOrDefault(request, List.of());
  }

  /** The count of examples that metrics have covered. */
  long scored(String model) {
    return scores.get(model).stream().mapToLong(MetricRecord::getWindow).sum();
  }

  /** What a pipeline has written for a ticket. */
  List<String> piped(String sink, int ticket) {
    return piped.getOrDefault(List.of(sink, Integer.toString(ticket)), List.of());
  }

  /** The count of tickets in both sinks together, without repeats. */
  int pipedCount() {
    return piped.size();
  }

  List<String> deadLetters() {
    return deadLetters;
  }

  @Override
  public void close() {
    consumer.close();
  }
}
