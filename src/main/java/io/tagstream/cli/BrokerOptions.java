package io.tagstream.cli;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a server keeps its data, and where its embedded broker listens. */
final class BrokerOptions implements SettingOptions.Shorthands {
  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "Holds the embedded broker's data and local state (tagstream-data).")
  private @Nullable String dataDir;

  @Option(
      names = "--kafka-port",
      paramLabel = "N",
      description = "The embedded broker's port (9092); 0 takes a free one.")
  private @Nullable String port;

  @Option(
      names = "--listen",
      paramLabel = "HOST",
      description = "The embedded broker's address (127.0.0.1). It has no authentication.")
  private @Nullable String host;

  @Override
  public void forEach(BiConsumer<String, @Nullable String> setting) {
    setting.accept("data-dir", dataDir);
    setting.accept("kafka-port", port);
    setting.accept("listen", host);
  }
}
