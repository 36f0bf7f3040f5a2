package io.tagstream.cli;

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
      paramLabel = "json|avro|registry",
      description = "How outputs are written (json).")
  private @Nullable String format;

  @Mixin private ClusterOptions cluster;
  @Mixin private BrokerOptions broker;
  @Mixin private HttpOptions http;
  @Mixin private LearnerOptions learner;
  @Mixin private SettingOptions settings;

  @Override
  public void forEach(BiConsumer<String, @Nullable String> setting) {
    setting.accept("role", role);
    setting.accept("format", format);
  }

  @Override
  public void run(Terminal terminal) throws IOException {
    Server server =
        ProcessExit.closeAtExit(new Server(settings.config(this, cluster, broker, http, learner)));
    server.start(terminal);
    throw server.service().awaitFailure();
  }
}
