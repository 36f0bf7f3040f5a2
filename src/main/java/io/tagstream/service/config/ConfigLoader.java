package io.tagstream.service.config;

import io.tagstream.data.ModelName;
import io.tagstream.data.Refusal;
import io.tagstream.io.corpus.InputFile;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.model.settings.Setting;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Reads settings from names and values or from files, and puts each in its section of a {@link
 * Config}.
 */
final class ConfigLoader {
  private static final String KAFKA = "kafka.";
  private static final String COMMAND_CONFIG = "command-config";

  private final Config config;
  private final Function<String, Path> paths;

  private ConfigLoader(Config config, Function<String, Path> paths) {
    this.config = config;
    this.paths = paths;
  }

  static void loadSetting(Config config, String name, String value) throws IOException {
    new ConfigLoader(config, ConfigLoader::path).set(name, value);
  }

  static void loadYaml(Config config, Path file) throws IOException {
    ConfigLoader loader = new ConfigLoader(config, value -> file.resolveSibling(path(value)));
    String text = InputFile.readText(file.toString());
    try {
      for (Map.Entry<String, String> entry : YamlFile.flatten(text).entrySet()) {
        loader.set(entry.getKey(), entry.getValue());
      }
    } catch (Refusal refusal) {
      throw refusal.at(file.toString());
    }
  }

  static boolean isFile(String name) {
    return name.equals(COMMAND_CONFIG)
        || ModelSettings.isFile(ModelSettingKey.parse(name).setting());
  }

  private void set(String name, String value) throws IOException {
    if (name.equals(COMMAND_CONFIG)) {
      loadKafkaProperties(paths.apply(value));
    } else if (name.equals(KAFKA + "bootstrap.servers")) {
      set("bootstrap-servers", value.strip());
    } else if (name.startsWith(KAFKA)) {
      config.kafka().put(name.substring(KAFKA.length()), value);
    } else if (name.startsWith(PipelineSettings.SECTION)) {
      config.pipelines().set(name, value, paths);
    } else if (name.startsWith(TeacherSettings.SECTION)) {
      config.teachers().set(name, value);
    } else if (ProcessSettings.names().contains(name)) {
      config.process.set(name, value, paths);
    } else {
      setForModels(ModelSettingKey.parse(name), value);
    }
  }

  private void loadKafkaProperties(Path file) throws IOException {
    Properties properties = new Properties();
    String text = Setting.lines(COMMAND_CONFIG).check(InputFile.readText(file.toString()));
    try {
      properties.load(new StringReader(text));
      for (String name : properties.stringPropertyNames()) {
        set(KAFKA + name, properties.getProperty(name));
      }
    } catch (IllegalArgumentException e) {
      throw new Refusal(file + ": a backslash must be written twice");
    } catch (Refusal refusal) {
      throw refusal.at(file.toString());
    }
  }

  private void setForModels(ModelSettingKey key, String value) throws IOException {
    String model = key.model() == null ? null : ModelName.of(key.model());
    if (GateSettings.NAMES.contains(key.setting())) {
      config.gates.set(model, key.setting(), value, paths);
    } else if (ModelSettings.isSetting(key.setting())) {
      config.newModels.set(model, key.setting(), value, paths);
    } else {
      throw Setting.unknown(key.setting(), suggestionsFor(key));
    }
  }

  /** The names that an unknown one may be a typo of. */
  private static Set<String> suggestionsFor(ModelSettingKey key) {
    Set<String> known = new TreeSet<>(ModelSettings.names());
    known.addAll(GateSettings.NAMES);
    if (key.model() == null) {
      known.addAll(ProcessSettings.names());
      known.add(COMMAND_CONFIG);
      // If the typo is in a section's name, suggest the same setting in the right section.
      int dot = key.setting().indexOf('.');
      if (dot >= 0) {
        Stream.of(KAFKA, PipelineSettings.SECTION, TeacherSettings.SECTION, ModelSettingKey.SECTION)
            .forEach(section -> known.add(section + key.setting().substring(dot + 1)));
      }
    }
    return known;
  }

  private static Path path(String value) {
    try {
      return Path.of(value);
    } catch (InvalidPathException e) {
      throw new Refusal(Refusal.quote(value) + " is no valid path");
    }
  }
}
