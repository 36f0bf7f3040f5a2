package io.tagstream.service.runtime;

import io.tagstream.service.cluster.Cluster;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The consumer lag of each application, as last read from the brokers. */
final class ConsumerLags {
  static final Duration REFRESH_INTERVAL = Duration.ofSeconds(2);
  private static final Logger LOG = LoggerFactory.getLogger(ConsumerLags.class);

  private final Cluster cluster;
  private final Map<String, String> groups;
  private volatile Map<String, Long> byApplication = Map.of();

  /** {@code groups} maps each application's name to its consumer group. */
  ConsumerLags(Cluster cluster, Map<String, String> groups) {
    this.cluster = cluster;
    this.groups = groups;
  }

  void refresh() {
    Map<String, Long> found = new TreeMap<>();
    groups.forEach(
        (name, group) -> {
          try {
            found.put(name, cluster.consumerLag(group));
          } catch (RuntimeException e) {
            LOG.debug("The lag of {} is unknown: {}", group, e.toString());
          }
        });
    byApplication = found;
  }

  Map<String, Long> latest() {
    return byApplication;
  }
}
