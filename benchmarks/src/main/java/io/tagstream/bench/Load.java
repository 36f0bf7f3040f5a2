package io.tagstream.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.tagstream.avro.ExampleRecord;
import io.tagstream.avro.MetricRecord;
import io.tagstream.avro.RequestRecord;
import io.tagstream.data.Example;
import io.tagstream.io.Codec;
import io.tagstream.io.Records;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Puts Avro records through the topics of a prefix. A backlog is written in one transaction, so a
 * warm application meets all of it at once and shares no core with its producer. Arguments: the
 * broker, the training file, the test file, and the service's prefix.
 */
final class Load {
  private static final Codec<MetricRecord> METRICS = new Codec<>(MetricRecord::new);

  private final String servers;
  private final List<Example> examples;
  private final List<byte[]> requests;
  private final List<byte[]> spanRequests;
  private final KafkaProducer<String, byte[]> bulk;
  private final KafkaProducer<String, byte[]> prompt;
  private final String service;
  private final Tail metrics;
  private final Map<String, Long> sent = new HashMap<>();
  private final Map<String, Long> learned = new HashMap<>();

  private Load(String[] args) throws IOException {
    servers = args[0];
    examples = new Examples(args[1]).fresh();
    List<RequestRecord> asked =
        new Examples(args[2]).freshInputs().stream().map(Records::record).toList();
    requests = asked.stream().map(Records.REQUESTS::encode).toList();
    asked.forEach(request -> request.setSpansOnly(true));
    spanRequests = asked.stream().map(Records.REQUESTS::encode).toList();
    service = args[3];
    metrics = new Tail(servers, service + ".metrics");
    prompt = producer(Map.of("linger.ms", 0));
    bulk = producer(Map.of("transactional.id", "backlog-" + service, "batch.size", 256 << 10));
    bulk.initTransactions();
  }

  public static void main(String[] args) throws Exception {
    Load load = new Load(args);
    Worker.serve(
        Map.of(
            "tag", load::tag,
            "learn", load::learn,
            "burden", load::burden,
            "lag", given -> load.lag(given.get("model").asText()),
            "latencies", load::latencies));
  }

  private KafkaProducer<String, byte[]> producer(Map<String, Object> settings) {
    Map<String, Object> all = new HashMap<>(settings);
    all.put("bootstrap.servers", servers);
    return new KafkaProducer<>(all, new StringSerializer(), new ByteArraySerializer());
  }

  private static String topic(JsonNode given, String name) {
    return given.get("prefix").asText() + "." + name;
  }

  /** Seconds to answer a backlog of requests. */
  private double tag(JsonNode given) throws Exception {
    int count = given.get("count").asInt();
    try (Tail replies = new Tail(servers, topic(given, "predictions"))) {
      List<byte[]> values = given.path("spansOnly").asBoolean() ? spanRequests : requests;
      release(topic(given, "requests"), null, values, count);
      return Cost.of(() -> replies.awaitCount(count)).seconds();
    }
  }

  /** Seconds to learn a backlog of examples and commit the last version, or to copy it. */
  private double learn(JsonNode given) throws Exception {
    String model = given.get("model").asText();
    if (given.get("prefix").asText().equals(service)) {
      long total = burden(given);
      return Cost.of(
              () -> metrics.readUntil(() -> learned.getOrDefault(model, 0L) >= total, this::note))
          .seconds();
    }
    int count = given.get("count").asInt();
    try (Tail copies = new Tail(servers, topic(given, "metrics"))) {
      release(topic(given, "examples"), model, examplesFor(model), count);
      return Cost.of(() -> copies.awaitCount(count)).seconds();
    }
  }

  /** Gives the service's learner a backlog, and returns how many examples the model has had. */
  private long burden(JsonNode given) {
    String model = given.get("model").asText();
    int count = given.get("count").asInt();
    release(service + ".examples", model, examplesFor(model), count);
    return sent.merge(model, (long) count, Long::sum);
  }

  private long lag(String model) {
    metrics.catchUp(this::note);
    return sent.get(model) - learned.get(model);
  }

  private void note(ConsumerRecord<String, byte[]> record) {
    MetricRecord metric = METRICS.decode(record.value());
    learned.put(metric.getModel(), metric.getExamples());
  }

  private List<byte[]> examplesFor(String model) {
    List<ExampleRecord> records = examples.stream().map(Records::record).toList();
    records.forEach(record -> record.setModel(model));
    return records.stream().map(Records.EXAMPLES::encode).toList();
  }

  private void release(String topic, String key, List<byte[]> values, int count) {
    int partitions = bulk.partitionsFor(topic).size();
    bulk.beginTransaction();
    for (int i = 0; i < count; i++) {
      bulk.send(new ProducerRecord<>(topic, i % partitions, key, values.get(i % values.size())));
    }
    bulk.commitTransaction();
  }

  /** Seconds to each reply from when its request was due, so that a stall hides nothing. */
  private List<Double> latencies(JsonNode given) {
    int count = given.get("count").asInt();
    long gap = 1_000_000_000 / given.get("rate").asLong();
    List<Double> latencies = new ArrayList<>();
    try (Tail replies = new Tail(servers, topic(given, "predictions"))) {
      long start = System.nanoTime();
      CompletableFuture.runAsync(() -> pace(topic(given, "requests"), count, start, gap));
      replies.readUntil(
          () -> latencies.size() >= count,
          reply -> latencies.add(Cost.secondsSince(Long.parseLong(reply.key()))));
    }
    return latencies;
  }

  private void pace(String topic, int count, long start, long gap) {
    for (int i = 0; i < count; i++) {
      long due = start + i * gap;
      while (System.nanoTime() - due < 0) {
        LockSupport.parkNanos(due - System.nanoTime());
      }
      prompt.send(
          new ProducerRecord<>(topic, Long.toString(due), requests.get(i % requests.size())));
    }
  }
}
