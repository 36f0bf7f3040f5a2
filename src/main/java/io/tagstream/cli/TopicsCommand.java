package io.tagstream.cli;

import io.tagstream.service.client.Connection;
import io.tagstream.service.cluster.TopicPlan;
import io.tagstream.service.config.Config;
import java.io.IOException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.NewTopic;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description =
        "Lists the topics that the service needs, and can create them for one that may not.")
final class TopicsCommand implements Action {
  @Option(names = "--create", description = "Create those that are missing.")
  private boolean create;

  @Mixin private ClusterOptions cluster;
  @Mixin private SettingOptions settings;

  @Override
  public void run(Terminal terminal) throws IOException {
    Config config = settings.config(cluster);
    try (Connection connection = new Connection(config)) {
      TopicPlan plan = new TopicPlan(connection.cluster(), config);
      if (create) {
        plan.createMissing();
      }
      int width = plan.all().stream().mapToInt(topic -> topic.name().length()).reduce(0, Math::max);
      String row = "%-" + width + "s  %-7s  %10s  %8s  %s";
      terminal.print(row, "topic", "state", "partitions", "replicas", "settings, when created");
      for (NewTopic topic : plan.all()) {
        terminal.print(
            row,
            topic.name(),
            plan.exists(topic) ? "exists" : create ? "created" : "missing",
            topic.numPartitions(),
            topic.replicationFactor(),
            topic.configs().entrySet().stream()
                .map(Object::toString)
                .collect(Collectors.joining(" ")));
      }
    }
  }
}
