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
  private final String applicationId;
  private final AtomicBoolean checkDue = new AtomicBoolean();
  private volatile boolean rebalancing;

  OpenTransactionAborter(Cluster cluster, String applicationId) {
    this.cluster = cluster;
    this.applicationId = applicationId;
  }

  /** Only a rebalance tells of a lost instance, so the brokers are left alone at other times. */
  void onStateChange(KafkaStreams.State state) {
    rebalancing = state == KafkaStreams.State.REBALANCING;
    checkDue.set(true);
  }

  void abortAbandoned() {
    if (!checkDue.getAndSet(false) && !rebalancing) {
      return;
    }
    try {
      // In this order, so that an instance that joins in between is not taken for lost.
      List<String> open = cluster.openTransactions();
      List<String> abandoned = abandoned(open, applicationId, cluster.clientIds(applicationId));
      if (!abandoned.isEmpty()) {
        cluster.fenceProducers(abandoned);
        LOG.info("Aborted the open transactions of a lost instance: {}", abandoned);
      }
    } catch (AuthorizationException e) {
      LOG.debug("Open transactions are left to time out: {}", e.toString());
    } catch (RuntimeException e) {
      // Listing fails with an IllegalArgumentException too, when a broker leaves meanwhile.
      checkDue.set(true);
      LOG.debug("Open transactions will be looked at again: {}", e.toString());
    }
  }

  /** Kafka Streams starts both transactional and client ids with the application and process. */
  static List<String> abandoned(
      List<String> transactions, String applicationId, List<String> clientIds) {
    Pattern transactionalId =
        Pattern.compile("(" + Pattern.quote(applicationId) + "-[0-9a-f-]{36}-)\\d+");
    return transactions.stream()
        .map(transactionalId::matcher)
        .filter(
            id ->
                id.matches()
                    && clientIds.stream().noneMatch(client -> client.startsWith(id.group(1))))
        .map(Matcher::group)
        .toList();
  }
}
