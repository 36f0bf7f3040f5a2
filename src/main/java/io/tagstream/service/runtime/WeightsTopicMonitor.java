package io.tagstream.service.runtime;

import io.tagstream.data.Refusal;
import io.tagstream.service.cluster.Cluster;
import org.apache.kafka.common.Uuid;

/** Detects that the weights topic has been deleted or recreated, by its topic id. */
final class WeightsTopicMonitor {
  private final Cluster cluster;
  private final String name;
  private final Uuid id;
  private int misses;

  WeightsTopicMonitor(Cluster cluster, String name) {
    this.cluster = cluster;
    this.name = name;
    this.id = cluster.describeTopic(name).topicId();
  }

  String id() {
    return id.toString();
  }

  /**
   * Throws if the topic is missing twice in a row. A single miss may come from a broker that is
   * still starting.
   */
  void check() {
    try {
      misses =
          cluster.findTopic(name).filter(topic -> topic.topicId().equals(id)).isPresent()
              ? 0
              : misses + 1;
    } catch (RuntimeException unreachable) {
      return;
    }
    if (misses > 1) {
      throw new Refusal(
          "topic "
              + name
              + " has been deleted; start the learners and taggers again, and the models are published anew");
    }
  }
}
