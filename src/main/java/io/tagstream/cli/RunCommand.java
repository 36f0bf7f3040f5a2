package io.tagstream.cli;

import io.tagstream.service.Config;
import io.tagstream.service.Service;
import java.io.IOException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Runs the service, on an embedded broker unless a cluster is configured.")
final class RunCommand implements Action, SettingOptions.Shorthands {
  @Option(
      names = "--role",
      paramLabel = "all|learner|tagger",
      description = "What this process does (all).")
  private @Nullable String role;

  @Option(
      names = "--format",
      paramLabel = "json|avro",
      description = "How outputs are written (json).")
  private @Nullable String format;

  @Mixin private ClusterOptions cluster;
  @Mixin private BrokerOptions broker;
  @Mixin private LearnerOptions learner;
  @Mixin private SettingOptions settings;

  @Override
  public void forEach(BiConsumer<String, @Nullable String> setting) {
    setting.accept("role", role);
    setting.accept("format", format);
  }

  @Override
  public void run(Terminal terminal) throws IOException {
    Config config = settings.config(this, cluster, broker, learner);
    Service service = Lifetime.closeAtExit(new Service(config));
    start(service, config, terminal);
    throw service.failed();
  }

  static void start(Service service, Config config, Terminal terminal) throws IOException {
    service.start();
    String broker = config.has("bootstrap-servers") ? "Kafka" : "an embedded Kafka broker";
    terminal.print(
        "ready: role %s, topics %s.*, on %s at %s",
        config.text("role"), config.text("prefix"), broker, service.servers());
  }
}
