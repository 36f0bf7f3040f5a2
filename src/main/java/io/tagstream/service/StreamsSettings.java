package io.tagstream.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.io.AtomicFile;
import io.tagstream.streams.Parts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.UUID;
import org.apache.kafka.streams.StreamsConfig;

/** The Kafka Streams properties of each application. */
final class StreamsSettings {
  private StreamsSettings() {}

  static Properties of(Role role, Config config, Cluster cluster) throws IOException {
    // State from another cluster must never be taken for this one's.
    Path state = Files.createDirectories(Path.of(config.text("data-dir"), "state", cluster.id()));
    Properties properties = new Properties();
    properties.put(StreamsConfig.APPLICATION_ID_CONFIG, config.applicationId(role));
    properties.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, cluster.servers());
    properties.put(StreamsConfig.STATE_DIR_CONFIG, state.toString());
    properties.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, config.number("threads"));
    properties.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);
    // Nothing is joined by time, so no partition needs to wait for another.
    properties.put(StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, -1);
    // A member with a stable id takes its place back at once after a crash.
    properties.put(
        "main.consumer.group.instance.id",
        instanceId(state.resolve(config.applicationId(role) + ".id")));
    properties.put("main.consumer.session.timeout.ms", 10_000);
    properties.put("consumer.isolation.level", "read_committed");
    properties.put("producer.max.request.size", TopicSetup.MAX_MESSAGE_BYTES + Parts.PART_BYTES);
    properties.put("producer.batch.size", 256 << 10);
    properties.put("producer.linger.ms", role == Role.TAGGER ? 0 : 20);
    if (role != Role.TAGGER || config.text("tagger-guarantee").equals("exactly-once")) {
      properties.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
      properties.put("producer.transaction.timeout.ms", 60_000);
      // A transaction's first batch is retried while the last transaction closes, and the broker
      // logs an error for each batch that overtakes it.
      properties.put("producer.max.in.flight.requests.per.connection", 1);
    }
    if (role == Role.LEARNER) {
      // Models wait on the stream thread between turns.
      properties.put(StreamsConfig.POLL_MS_CONFIG, 10);
    }
    if (role != Role.TAGGER) {
      // Without this a crash wipes the store, and it is read back from the changelog.
      properties.put(StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG, true);
      properties.put("producer.compression.type", "lz4");
      properties.put("topic.max.message.bytes", TopicSetup.MAX_MESSAGE_BYTES);
    }
    if (role == Role.EVENTS) {
      // Once a commit outlasts the interval, Streams commits after every few records. These write
      // to many topics, and on a busy machine take longer than the usual 100 ms.
      properties.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 500);
    }
    return properties;
  }

  private static String instanceId(Path file) throws IOException {
    if (!Files.exists(file)) {
      AtomicFile.write(file, out -> out.write(UUID.randomUUID().toString().getBytes(UTF_8)));
    }
    return Files.readString(file).strip();
  }
}
