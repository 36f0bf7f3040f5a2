package io.tagstream.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import io.tagstream.streams.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** A command's link to a running service, through its topics alone. */
public final class Connection implements AutoCloseable {
  /** Marks a command's own records, so that it knows their replies and dead letters. */
  static final String SENDER_HEADER = "tagstream.sender";

  private static final Duration STARTING_UP = Duration.ofSeconds(10);

  /** Room in a message for its key and headers. */
  private static final int WRAPPING_BYTES = 8 << 10;

  private final Map<Topic, Integer> room = new EnumMap<>(Topic.class);
  private final Config config;
  private final Cluster cluster;
  private final KafkaProducer<byte[], byte[]> producer;
  private final AtomicReference<Exception> failure = new AtomicReference<>();

  public Connection(Config config) {
    this(config, config.clientServers());
  }

  public Connection(Config config, String servers) {
    this.config = config;
    this.cluster = new Cluster(servers);
    this.producer =
        new KafkaProducer<>(
            Map.of(
                "bootstrap.servers",
                cluster.servers(),
                "compression.type",
                "lz4",
                "batch.size",
                128 << 10,
                "max.request.size",
                TopicSetup.MAX_MESSAGE_BYTES,
                "enable.metrics.push",
                false),
            new ByteArraySerializer(),
            new ByteArraySerializer());
  }

  /** The count of a topic's partitions; refuses if the service has never created it. */
  int partitions(Topic topic) {
    int partitions = cluster.partitions(config.topic(topic));
    if (partitions == 0) {
      throw new Refusal(
          "topic "
              + config.topic(topic)
              + " does not exist at "
              + cluster.servers()
              + "; 'tagstream run' creates it. Is --prefix right?");
    }
    return partitions;
  }

  /**
   * Refuses to go on without the application, so that nothing is left for it to act on much later.
   */
  void require(Role role) {
    partitions(Topic.COMMANDS);
    Instant deadline = Instant.now().plus(STARTING_UP);
    while (!cluster.hasMembers(config.applicationId(role))) {
      if (Instant.now().isAfter(deadline)) {
        throw new Refusal(
            "no "
                + role.title()
                + " is running at "
                + cluster.servers()
                + "; start one with 'tagstream run'");
      }
      Cluster.pause();
    }
  }

  Inbox open(Topic topic) {
    partitions(topic);
    return new Inbox(cluster, config.topic(topic));
  }

  String applicationId(Role role) {
    return config.applicationId(role);
  }

  /** The longest value that can go to a topic. A longer one would fail the whole connection. */
  int room(Topic topic) {
    return room.computeIfAbsent(
        topic, unused -> cluster.maxMessageBytes(config.topic(topic)) - WRAPPING_BYTES);
  }

  /** The value, unless it is too long for the topic or for the service. */
  byte[] checked(Topic topic, byte[] value) {
    Limits.check(
        value.length,
        Math.min(room(topic), Limits.RECORD_BYTES),
        "bytes in a record for topic " + config.topic(topic));
    return value;
  }

  void send(
      Topic topic,
      @Nullable Integer partition,
      @Nullable String key,
      byte @Nullable [] value,
      Map<String, String> headers) {
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(
            config.topic(topic), partition, key == null ? null : key.getBytes(UTF_8), value);
    headers.forEach((name, text) -> record.headers().add(name, text.getBytes(UTF_8)));
    producer.send(record, (written, cause) -> failure.compareAndSet(null, cause));
    checkDelivery();
  }

  /** Returns once the brokers have all that was sent. */
  void flush() {
    producer.flush();
    checkDelivery();
  }

  private void checkDelivery() {
    Exception cause = failure.get();
    if (cause != null) {
      throw new Refusal("cannot write to " + cluster.servers() + ": " + cause.getMessage());
    }
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
    cluster.close();
  }
}
