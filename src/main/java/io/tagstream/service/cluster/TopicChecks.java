package io.tagstream.service.cluster;

import static java.util.Objects.requireNonNull;

import io.tagstream.data.Refusal;
import io.tagstream.service.config.Config;
import io.tagstream.service.config.Role;
import io.tagstream.streams.common.Parts;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.pipeline.PipelineSpec;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Refuses existing topics whose settings would lose records, or keep them from a consumer. */
final class TopicChecks {
  private static final Logger LOG = LoggerFactory.getLogger(TopicChecks.class);
  private static final String POLICY = "cleanup.policy";
  private static final int PART_MESSAGE_BYTES = Parts.PART_BYTES + (16 << 10);

  private TopicChecks() {}

  /** Different keys that are masked alike would replace each other in a compacted sink. */
  static void check(Cluster cluster, PipelineSpec pipeline) {
    if (pipeline.mask().recordKey()
        && pipeline.mask().style() != PipelineSpec.MaskStyle.HASH
        && cluster.topicConfig(pipeline.sink()).getOrDefault(POLICY, "").contains("compact")) {
      throw new Refusal(
          "pipeline "
              + pipeline.name()
              + ": topic "
              + pipeline.sink()
              + " is compacted, so masking its keys needs 'mask: hash', which keeps them apart");
    }
  }

  static void check(Cluster cluster, Config config, int replication) {
    for (Topic topic : Topic.values()) {
      String name = config.topic(topic);
      check(topic, name, cluster.topicConfig(name));
      if (cluster.replicationFactor(name) < replication) {
        LOG.warn(
            "Topic {} has {} of {} replicas, so it is lost with fewer brokers than the others",
            name,
            cluster.replicationFactor(name),
            replication);
      }
    }
    String changelog = config.applicationId(Role.LEARNER) + "-models-changelog";
    if (cluster.topicNames().contains(changelog)) {
      requireCompaction(changelog, cluster.topicConfig(changelog));
    }
    String weights = config.topic(Topic.WEIGHTS);
    if (cluster.describeTopic(weights).partitions().size() > 1) {
      throw new Refusal(
          "topic " + weights + " must have one partition, so that versions stay in order");
    }
    String commands = config.topic(Topic.COMMANDS);
    int needed = cluster.describeTopic(config.topic(Topic.REQUESTS)).partitions().size();
    if (cluster.describeTopic(commands).partitions().size() < needed) {
      throw new Refusal(
          "topic "
              + commands
              + " must have at least the "
              + needed
              + " partitions of "
              + config.topic(Topic.REQUESTS)
              + ", so that commands reach every tagger; add some with kafka-topics --alter");
    }
  }

  private static void check(Topic topic, String name, Map<String, String> settings) {
    if (topic == Topic.WEIGHTS) {
      requireCompaction(name, settings);
    } else if (topic != Topic.METRICS && settings.getOrDefault(POLICY, "").contains("compact")) {
      throw new Refusal(
          "topic "
              + name
              + " must have cleanup.policy=delete, as compaction would drop records that share a key");
    }
    boolean carriesParts =
        topic == Topic.WEIGHTS || topic == Topic.COMMANDS || topic == Topic.REPLIES;
    if (carriesParts
        && Integer.parseInt(requireNonNull(settings.get(TopicPlan.MAX_MESSAGE_BYTES_CONFIG)))
            < PART_MESSAGE_BYTES) {
      throw new Refusal(
          "topic "
              + name
              + " must have max.message.bytes of at least "
              + PART_MESSAGE_BYTES
              + ", to take a part of a model");
    }
  }

  private static void requireCompaction(String name, Map<String, String> settings) {
    if (!"compact".equals(settings.get(POLICY))) {
      throw new Refusal(
          "topic " + name + " must have cleanup.policy=compact, not " + settings.get(POLICY));
    }
  }
}
