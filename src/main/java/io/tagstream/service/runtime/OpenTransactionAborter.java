package io.tagstream.service.runtime;

import io.tagstream.service.cluster.Cluster;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.streams.KafkaStreams;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Aborts the transactions of instances that have dropped out of an application. Until such a one
 * ends, nobody can restore its tasks or read past it, and the brokers would end it only after its
 * timeout and their next scan.
 */
final class OpenTransactionAborter {
  private static final Logger LOG = LoggerFactory.getLogger(OpenTransactionAborter.class);

  private final Cluster cluster;
  private final String application;
  private final AtomicBoolean suspected = new AtomicBoolean();
  private volatile boolean rebalancing;

  OpenTransactionAborter(Cluster cluster, String application) {
    this.cluster = cluster;
    this.application = application;
  }

  /** Only a rebalance tells of a lost instance, so the brokers are left alone at other times. */
  void notice(KafkaStreams.State state) {
    rebalancing = state == KafkaStreams.State.REBALANCING;
    suspected.set(true);
  }

  void abort() {
    if (!suspected.getAndSet(false) && !rebalancing) {
      return;
    }
    try {
      // In this order, so that an instance that joins in between is not taken for lost.
      List<String> open = cluster.openTransactions();
      List<String> lost = among(open, application, cluster.clients(application));
      if (!lost.isEmpty()) {
        cluster.fence(lost);
        LOG.info("Aborted the open transactions of a lost instance: {}", lost);
      }
    } catch (AuthorizationException e) {
      LOG.debug("Open transactions are left to time out: {}", e.toString());
    } catch (RuntimeException e) {
      // Listing fails with an IllegalArgumentException too, when a broker leaves meanwhile.
      suspected.set(true);
      LOG.debug("Open transactions will be looked at again: {}", e.toString());
    }
  }

  /** Kafka Streams starts both transactional and client ids with the application and process. */
  static List<String> among(List<String> transactions, String application, List<String> clients) {
    Pattern own = Pattern.compile("(" + Pattern.quote(application) + "-[0-9a-f-]{36}-)\\d+");
    return transactions.stream()
        .map(own::matcher)
        .filter(
            id ->
                id.matches()
                    && clients.stream().noneMatch(client -> client.startsWith(id.group(1))))
        .map(Matcher::group)
        .toList();
  }
}
