package io.tagstream.cli;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which Kafka cluster, and which tagstream on it. */
final class ClusterOptions implements SettingOptions.Shorthands {
  @Option(
      names = "--bootstrap-servers",
      paramLabel = "HOST:PORT",
      description = "The Kafka cluster. Clients default to localhost:9092.")
  private @Nullable String servers;

  @Option(
      names = "--prefix",
      paramLabel = "NAME",
      description = "Starts the names of topics and groups (tagstream).")
  private @Nullable String prefix;

  @Override
  public void forEach(BiConsumer<String, @Nullable String> setting) {
    setting.accept("bootstrap-servers", servers);
    setting.accept("prefix", prefix);
  }
}
