package io.tagstream.cli;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the dashboard and the HTTP routes listen. */
final class HttpOptions implements SettingOptions.Shorthands {
  @Option(
      names = "--http-port",
      paramLabel = "N",
      description =
          "The dashboard's port (8080, or a free one if that is taken); 0 takes a free one, and 'off' none.")
  private @Nullable String port;

  @Option(
      names = "--http-listen",
      paramLabel = "HOST",
      description = "Its address (127.0.0.1). Any other needs TAGSTREAM_HTTP_TOKEN.")
  private @Nullable String host;

  @Override
  public void forEach(BiConsumer<String, @Nullable String> setting) {
    setting.accept("http-port", port);
    setting.accept("http-listen", host);
  }
}
