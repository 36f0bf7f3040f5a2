package io.tagstream.service;

import static java.util.Objects.requireNonNull;

import io.tagstream.data.Refusal;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeConsumerGroupsOptions;
import org.apache.kafka.clients.admin.FenceProducersOptions;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** A Kafka cluster that has been reached, and what tagstream asks of its administration. */
final class Cluster implements AutoCloseable {
  private static final int REACH_MILLIS = 8_000;
  private static final int PROPAGATION_TRIES = 400;

  /** For questions that are soon asked again, and must not wait for a dead broker. */
  private static final int BRIEF_MILLIS = 3_000;

  private final String servers;
  private final Admin admin;
  private final String id;

  Cluster(String servers) {
    this(servers, Duration.ofMillis(REACH_MILLIS));
  }

  Cluster(String servers, Duration patience) {
    this.servers = servers;
    try {
      admin = Admin.create(Map.of("bootstrap.servers", servers, "retry.backoff.ms", 20));
    } catch (KafkaException e) {
      throw unreachable();
    }
    try {
      id =
          await(
              admin
                  .describeCluster(
                      new DescribeClusterOptions().timeoutMs((int) patience.toMillis()))
                  .clusterId());
    } catch (KafkaException e) {
      close();
      throw unreachable();
    }
  }

  private Refusal unreachable() {
    return new Refusal(
        "no Kafka broker answers at "
            + servers
            + "; start one with 'tagstream run', or check --bootstrap-servers");
  }

  String servers() {
    return servers;
  }

  String id() {
    return id;
  }

  /** The topic's count of partitions; 0 if it does not exist. */
  int partitions(String topic) {
    return find(topic).map(found -> found.partitions().size()).orElse(0);
  }

  Optional<TopicDescription> find(String topic) {
    try {
      return Optional.of(
          await(requireNonNull(admin.describeTopics(List.of(topic)).topicNameValues().get(topic))));
    } catch (UnknownTopicOrPartitionException e) {
      return Optional.empty();
    }
  }

  /** A topic that exists, though it may be so new that some brokers do not know it yet. */
  TopicDescription describe(String topic) {
    for (int tries = 0; tries < PROPAGATION_TRIES; tries++) {
      Optional<TopicDescription> found = find(topic);
      if (found.isPresent()) {
        return found.get();
      }
      pause();
    }
    throw new Refusal("topic " + topic + " does not exist at " + servers);
  }

  int replicas(String topic) {
    return describe(topic).partitions().get(0).replicas().size();
  }

  /** The count of brokers that are running. */
  int brokers() {
    return await(admin.describeCluster().nodes()).size();
  }

  Set<String> topics() {
    return await(admin.listTopics().names());
  }

  /** Creates topics; it is no matter if another instance was quicker. */
  void create(List<NewTopic> topics) {
    for (Map.Entry<String, KafkaFuture<Void>> creation :
        admin.createTopics(topics).values().entrySet()) {
      try {
        await(creation.getValue());
      } catch (KafkaException e) {
        if (!(e instanceof TopicExistsException)) {
          throw new Refusal("cannot create topic " + creation.getKey() + ": " + e.getMessage());
        }
      }
    }
  }

  /** The configuration of a topic, which may be so new that brokers do not know it yet. */
  Map<String, String> configuration(String topic) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    for (int tries = 1; ; tries++) {
      try {
        return await(
                requireNonNull(admin.describeConfigs(List.of(resource)).values().get(resource)))
            .entries()
            .stream()
            .filter(entry -> entry.value() != null)
            .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
      } catch (UnknownTopicOrPartitionException e) {
        if (tries == PROPAGATION_TRIES) {
          throw e;
        }
        pause();
      }
    }
  }

  /** The size of the largest record that tagstream may write to a topic. */
  int maxMessageBytes(String topic) {
    int limit = Integer.parseInt(requireNonNull(configuration(topic).get(TopicSetup.MAX_BYTES)));
    return Math.min(limit, TopicSetup.MAX_MESSAGE_BYTES);
  }

  /** Whether an application is running, as far as its group's coordinator can tell. */
  boolean hasMembers(String group) {
    try {
      return !clients(group).isEmpty();
    } catch (RetriableException | GroupIdNotFoundException e) {
      return false;
    }
  }

  /** The client ids of a group's members. */
  List<String> clients(String group) {
    DescribeConsumerGroupsOptions options =
        new DescribeConsumerGroupsOptions().timeoutMs(REACH_MILLIS);
    return await(
            requireNonNull(
                admin.describeConsumerGroups(List.of(group), options).describedGroups().get(group)))
        .members()
        .stream()
        .map(MemberDescription::clientId)
        .toList();
  }

  /** The transactional ids that have a transaction open. */
  List<String> openTransactions() {
    ListTransactionsOptions options =
        new ListTransactionsOptions()
            .filterStates(Set.of(TransactionState.ONGOING))
            .timeoutMs(BRIEF_MILLIS);
    return await(admin.listTransactions(options).all()).stream()
        .map(TransactionListing::transactionalId)
        .toList();
  }

  /** Aborts these producers' transactions. One that is alive after all has to start over. */
  void fence(List<String> transactionalIds) {
    await(
        admin
            .fenceProducers(transactionalIds, new FenceProducersOptions().timeoutMs(BRIEF_MILLIS))
            .all());
  }

  /** Each partition's end, open transactions included. */
  Map<TopicPartition, Long> endOffsets(Set<TopicPartition> partitions) {
    Map<TopicPartition, OffsetSpec> wanted = new HashMap<>();
    partitions.forEach(partition -> wanted.put(partition, OffsetSpec.latest()));
    Map<TopicPartition, Long> ends = new HashMap<>();
    await(admin.listOffsets(wanted).all())
        .forEach((partition, end) -> ends.put(partition, end.offset()));
    return ends;
  }

  /** Waits a moment before asking the cluster again. */
  static void pause() {
    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(25));
  }

  private static <T> T await(KafkaFuture<T> future) {
    try {
      return future.toCompletionStage().toCompletableFuture().join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof KafkaException cause ? cause : e;
    }
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
