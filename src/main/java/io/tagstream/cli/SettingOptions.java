package io.tagstream.cli;

import io.tagstream.data.Refusal;
import io.tagstream.service.Config;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that every command with settings takes. */
final class SettingOptions {
  @Option(names = "--config", paramLabel = "FILE", description = "A YAML file of settings.")
  private @Nullable Path file;

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Any setting of the YAML file.")
  private final Map<String, String> assignments = new LinkedHashMap<>();

  /** Options that stand for settings. */
  interface Shorthands {
    /** Gives each setting's value, or null where the option is absent. */
    void forEach(BiConsumer<String, @Nullable String> setting);
  }

  /** The file, then the environment, then {@code --set}, then the other options: the last wins. */
  Config config(Shorthands... options) throws IOException {
    Config config = file == null ? new Config() : new Config().load(file);
    Map<String, String> given = new LinkedHashMap<>();
    for (String name : List.of("prefix", "bootstrap-servers")) {
      String value = System.getenv("TAGSTREAM_" + name.toUpperCase(Locale.ROOT).replace('-', '_'));
      if (value != null && !value.isEmpty()) {
        given.put(name, value);
      }
    }
    given.putAll(assignments);
    for (Shorthands shorthands : options) {
      shorthands.forEach(
          (name, value) -> given.compute(name, (unused, before) -> value == null ? before : value));
    }
    for (Map.Entry<String, String> setting : given.entrySet()) {
      try {
        config.set(setting.getKey(), setting.getValue());
      } catch (Refusal refusal) {
        throw Config.isFile(setting.getKey()) ? refusal : new WrongUsage(refusal.reason());
      }
    }
    return config;
  }
}
