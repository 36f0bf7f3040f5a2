package io.tagstream.service;

import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import io.tagstream.io.Format;
import io.tagstream.model.ModelSettings;
import io.tagstream.streams.Topic;
import io.tagstream.streams.Wiring;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.clients.admin.NewTopic;

/** Creates the missing topics, checks the others, and describes them to the topologies. */
final class TopicSetup {
  /** A record at the limit still fits, with what is wrapped around it. */
  static final int MAX_MESSAGE_BYTES = 2 * Limits.RECORD_BYTES;

  static final String MAX_BYTES = "max.message.bytes";

  private static final int CLUSTER_PARTITIONS = 4;
  private static final int CLUSTER_REPLICATION = 3;
  static final String MIN_IN_SYNC = "min.insync.replicas";

  private TopicSetup() {}

  static Wiring prepare(Cluster cluster, Config config, Function<String, ModelSettings> settings) {
    Map<Topic, String> names = new EnumMap<>(Topic.class);
    for (Topic topic : Topic.values()) {
      if (names.containsValue(config.topic(topic))) {
        throw new Refusal("topic " + config.topic(topic) + " is set for two purposes");
      }
      names.put(topic, config.topic(topic));
    }
    int usual = config.has("bootstrap-servers") ? CLUSTER_PARTITIONS : 1;
    int partitions = config.has("partitions") ? config.number("partitions") : usual;
    int replication = replication(cluster, config);
    create(cluster, config, partitions, replication);
    TopicChecks.check(cluster, config, replication);
    Map<Topic, Integer> maxBytes = new EnumMap<>(Topic.class);
    Map<String, Integer> counts = new HashMap<>();
    names.forEach(
        (topic, name) -> {
          maxBytes.put(topic, cluster.maxMessageBytes(name));
          counts.put(name, cluster.describe(name).partitions().size());
        });
    cluster.topics().stream()
        .filter(
            name -> name.startsWith(config.text("prefix") + ".") && name.endsWith("-repartition"))
        .forEach(name -> counts.put(name, cluster.describe(name).partitions().size()));
    Format format = Format.valueOf(config.text("format").toUpperCase(Locale.ROOT));
    return new Wiring(
        config.text("prefix"), names, maxBytes, counts, partitions, format, config.own(), settings);
  }

  /** Copies of each new topic. The first start decides, as a broker may be down at a later one. */
  static int replication(Cluster cluster, Config config) {
    if (config.has("replication")) {
      return config.number("replication");
    }
    return cluster
        .find(config.topic(Topic.WEIGHTS))
        .map(weights -> weights.partitions().get(0).replicas().size())
        .orElseGet(() -> Math.min(CLUSTER_REPLICATION, cluster.brokers()));
  }

  /** Copies that must have a write: two of three, so that one broker may be lost. */
  static int minInSync(int replication) {
    return (replication + 1) / 2;
  }

  private static void create(Cluster cluster, Config config, int partitions, int replication) {
    Set<String> existing = cluster.topics();
    int givenRequests = cluster.partitions(config.topic(Topic.REQUESTS));
    List<NewTopic> missing = new ArrayList<>();
    for (Topic topic : Topic.values()) {
      int count =
          switch (topic) {
            case REQUESTS, PREDICTIONS, EVENTS, TAGGED_EVENTS -> partitions;
            // A command on every partition then reaches every tagger.
            case COMMANDS -> givenRequests > 0 ? givenRequests : partitions;
            default -> 1;
          };
      if (!existing.contains(config.topic(topic))) {
        Map<String, String> settings = new HashMap<>(configuration(topic));
        settings.put(MIN_IN_SYNC, Integer.toString(minInSync(replication)));
        missing.add(
            new NewTopic(config.topic(topic), count, (short) replication).configs(settings));
      }
    }
    cluster.create(missing);
  }

  private static Map<String, String> configuration(Topic topic) {
    String large = Integer.toString(MAX_MESSAGE_BYTES);
    String hour = Long.toString(Duration.ofHours(1).toMillis());
    return switch (topic) {
      case EXAMPLES, REQUESTS, PREDICTIONS, FEEDBACK, REVIEW -> Map.of(MAX_BYTES, large);
      case DEAD_LETTERS -> Map.of(MAX_BYTES, large, "retention.ms", "-1");
      case WEIGHTS ->
          Map.of(
              "cleanup.policy",
              "compact",
              "segment.bytes",
              Integer.toString(32 << 20),
              "segment.ms",
              hour,
              // A tagger that is reading a base must get to its end, though a newer one has
              // replaced it.
              "min.compaction.lag.ms",
              Long.toString(Duration.ofMinutes(2).toMillis()));
      case COMMANDS -> Map.of(MAX_BYTES, large, "retention.ms", hour, "segment.ms", hour);
      case REPLIES -> Map.of("retention.ms", hour, "segment.ms", hour);
      case METRICS, EVENTS, TAGGED_EVENTS -> Map.of();
    };
  }
}
