package io.tagstream.service.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.io.AtomicFile;
import io.tagstream.service.cluster.Cluster;
import io.tagstream.service.cluster.TopicPlan;
import io.tagstream.service.config.Config;
import io.tagstream.service.config.Role;
import io.tagstream.streams.common.Parts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.UUID;
import org.apache.kafka.streams.StreamsConfig;

/** The Kafka Streams properties of each application. */
public final class StreamsSettings {
  /** For the fault harness alone, which must be seen to fail without transactions. */
  private static final boolean LEARN_AT_LEAST_ONCE =
      Boolean.getBoolean("tagstream.learn-at-least-once");

  private StreamsSettings() {}

  /** State from another cluster must never be taken for this one's. */
  static Path stateDirectory(Config config, Cluster cluster) throws IOException {
    return Files.createDirectories(Path.of(config.text("data-dir"), "state", cluster.id()));
  }

  public static Properties of(Role role, Config config, Cluster cluster) throws IOException {
    return of(role, role.title(), config, cluster);
  }

  /** For an application that works as the role's does. */
  static Properties of(Role role, String name, Config config, Cluster cluster) throws IOException {
    Path state = stateDirectory(config, cluster);
    Properties properties = new Properties();
    properties.put(StreamsConfig.APPLICATION_ID_CONFIG, config.applicationId(name));
    properties.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, cluster.servers());
    properties.put(StreamsConfig.STATE_DIR_CONFIG, state.toString());
    properties.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, config.number("threads"));
    properties.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);
    properties.put(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, RocksDbConfig.class);
    // Nothing is joined by time, so no partition needs to wait for another.
    properties.put(StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, -1);
    // A member with a stable id takes its place back at once after a crash.
    properties.put(
        "main.consumer.group.instance.id",
        instanceId(state.resolve(config.applicationId(name) + ".id")));
    addFailover(properties, config, cluster);
    properties.put("consumer.isolation.level", "read_committed");
    properties.put("producer.max.request.size", TopicPlan.MAX_MESSAGE_BYTES + Parts.PART_BYTES);
    properties.put("producer.batch.size", 256 << 10);
    properties.put("producer.linger.ms", role == Role.TAGGER ? 0 : 20);
    // At least once, the default would have a failover answer the last 30 s of requests again.
    properties.put(
        StreamsConfig.COMMIT_INTERVAL_MS_CONFIG,
        isExactlyOnce(role, config) ? config.number("commit-millis") : 1_000);
    if (isExactlyOnce(role, config)) {
      properties.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
      // Long enough to ride out the loss of a broker; Orphans ends a dead instance's sooner.
      properties.put("producer.transaction.timeout.ms", 30_000);
      // Without this a crash wipes the store, and it is read back from the changelog.
      properties.put(StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG, true);
      // A transaction's first batch is retried while the last transaction closes, and the broker
      // logs an error for each batch that overtakes it.
      properties.put("producer.max.in.flight.requests.per.connection", 1);
    }
    if (role == Role.LEARNER) {
      // Models wait on the stream thread between turns.
      properties.put(StreamsConfig.POLL_MS_CONFIG, 10);
    }
    if (role != Role.TAGGER) {
      properties.put("producer.compression.type", "lz4");
      properties.put("topic.max.message.bytes", TopicPlan.MAX_MESSAGE_BYTES);
    }
    if (role == Role.EVENTS) {
      // Once a commit outlasts the interval, Streams commits after every few records. These write
      // to many topics, and on a busy machine take longer than the usual 100 ms.
      properties.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 500);
    }
    config.kafka().applyTo(properties);
    return properties;
  }

  private static boolean isExactlyOnce(Role role, Config config) {
    return switch (role) {
      case TAGGER -> config.text("tagger-guarantee").equals("exactly-once");
      case LEARNER -> !LEARN_AT_LEAST_ONCE;
      default -> true;
    };
  }

  private static void addFailover(Properties properties, Config config, Cluster cluster) {
    int replication = TopicPlan.replication(cluster, config);
    properties.put(StreamsConfig.REPLICATION_FACTOR_CONFIG, replication);
    properties.put(
        StreamsConfig.topicPrefix(TopicPlan.MIN_IN_SYNC_CONFIG), TopicPlan.minInSync(replication));
    properties.put(
        StreamsConfig.NUM_STANDBY_REPLICAS_CONFIG,
        config.has("bootstrap-servers") ? config.number("standbys") : 0);
    // The least that brokers allow by default. The others hear of a loss with their next heartbeat.
    properties.put("main.consumer.session.timeout.ms", 6_000);
    properties.put("main.consumer.heartbeat.interval.ms", 500);
    // Lag is counted in records, and by default an instance that lacks 2.5 GB of parts is caught
    // up.
    properties.put(StreamsConfig.ACCEPTABLE_RECOVERY_LAG_CONFIG, 500);
    properties.put(StreamsConfig.PROBING_REBALANCE_INTERVAL_MS_CONFIG, 60_000);
  }

  private static String instanceId(Path file) throws IOException {
    if (!Files.exists(file)) {
      AtomicFile.write(file, out -> out.write(UUID.randomUUID().toString().getBytes(UTF_8)));
    }
    return Files.readString(file).strip();
  }
}
