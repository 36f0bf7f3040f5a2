package io.tagstream.cli;

import java.nio.file.Path;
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

  @Option(
      names = "--command-config",
      paramLabel = "FILE",
      description = "Kafka properties for every client, such as TLS and SASL.")
  private @Nullable Path properties;

  @Override
  public void forEach(BiConsumer<String, @Nullable String> setting) {
    setting.accept("bootstrap-servers", servers);
    setting.accept("prefix", prefix);
    setting.accept("command-config", properties == null ? null : properties.toString());
  }
}
