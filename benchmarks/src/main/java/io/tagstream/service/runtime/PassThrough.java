package io.tagstream.service.runtime;

import io.tagstream.service.cluster.Cluster;
import io.tagstream.service.cluster.TopicSetup;
import io.tagstream.service.config.Config;
import io.tagstream.service.config.Role;
import io.tagstream.streams.common.Topic;
import java.util.List;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Repartitioned;

/**
 * The service with its work taken out: requests are copied to the predictions topic, and examples,
 * through a repartition, to the metrics topic. It is in this package to take the service's own
 * topic and Streams settings. Arguments: KEY=VALUE settings.
 */
final class PassThrough {
  private PassThrough() {}

  public static void main(String[] args) throws Exception {
    Config config = new Config();
    for (String setting : args) {
      String[] parts = setting.split("=", 2);
      config.set(parts[0], parts[1]);
    }
    try (Cluster cluster =
        new Cluster(config.text("bootstrap-servers"), config.kafka(), Cluster.DEFAULT_TIMEOUT)) {
      TopicSetup.prepare(cluster, config, config.modelSettings());
      for (Role role : List.of(Role.LEARNER, Role.TAGGER)) {
        new KafkaStreams(topology(role, config), StreamsSettings.of(role, config, cluster)).start();
      }
    }
    System.out.println("ready: pass-through at " + config.text("bootstrap-servers"));
  }

  private static Topology topology(Role role, Config config) {
    StreamsBuilder builder = new StreamsBuilder();
    if (role == Role.LEARNER) {
      read(builder, config.topic(Topic.EXAMPLES))
          .repartition(Repartitioned.with(Serdes.ByteArray(), Serdes.ByteArray()))
          .to(config.topic(Topic.METRICS));
    } else {
      read(builder, config.topic(Topic.REQUESTS)).to(config.topic(Topic.PREDICTIONS));
    }
    return builder.build();
  }

  private static KStream<byte[], byte[]> read(StreamsBuilder builder, String topic) {
    return builder.stream(topic, Consumed.with(Serdes.ByteArray(), Serdes.ByteArray()));
  }
}
