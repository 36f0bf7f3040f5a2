package io.tagstream.service.runtime;

import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The consumer lag of each application, as last read from the brokers. */
final class ConsumerLags {
  static final Duration REFRESH_INTERVAL = Duration.ofSeconds(2);
  private static final Logger LOG = LoggerFactory.getLogger(ConsumerLags.class);

  private final Map<String, LongSupplier> measures;
  private volatile Map<String, Long> byApplication = Map.of();

  /** Each measure asks the brokers for one application's lag. */
  ConsumerLags(Map<String, LongSupplier> measures) {
    this.measures = measures;
  }

  void refresh() {
    Map<String, Long> found = new TreeMap<>();
    measures.forEach(
        (name, lag) -> {
          try {
            found.put(name, lag.getAsLong());
          } catch (RuntimeException e) {
            LOG.debug("The lag of {} is unknown: {}", name, e.toString());
          }
        });
    byApplication = found;
  }

  Map<String, Long> latest() {
    return byApplication;
  }
}
