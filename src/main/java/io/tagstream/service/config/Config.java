package io.tagstream.service.config;

import static java.util.Objects.requireNonNull;

import io.tagstream.data.ModelName;
import io.tagstream.data.Refusal;
import io.tagstream.io.Format;
import io.tagstream.io.corpus.InputFile;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.model.settings.Setting;
import io.tagstream.model.training.ValidationGate;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.events.EventTopology;
import io.tagstream.streams.feedback.FeedbackTopology;
import io.tagstream.streams.learner.LearnerTopology;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The checked settings of a process: its own, and those that it gives to new models. */
public final class Config {
  private static final String MODELS = "models.";
  private static final String KAFKA = "kafka.";
  private static final String COMMAND_CONFIG = "command-config";
  private static final String TOPIC_NAME = "[A-Za-z0-9._-]{1,200}";
  private static final String NAME_RULE = "1 to 200 ASCII letters, digits, '.', '_' or '-'";
  private static final Map<String, Setting> OWN = ownSettings();

  private final Map<String, String> own = new HashMap<>();
  private final KafkaProperties kafka = new KafkaProperties();
  private final PipelineSettings pipelines = new PipelineSettings();
  private final Map<String, String> allModels = new TreeMap<>();
  private final Map<String, Map<String, String>> byModel = new TreeMap<>();

  private final Map<String, String> allGates = new TreeMap<>();
  private final Map<String, Map<String, String>> gateByModel = new TreeMap<>();

  private static Map<String, Setting> ownSettings() {
    Stream<Setting> general =
        Stream.of(
            Setting.matching(
                "bootstrap-servers",
                "",
                "a list of host:port",
                "[^\\s,]+:\\d{1,5}(, *[^\\s,]+:\\d{1,5})*"),
            topicName("prefix", "tagstream"),
            Setting.choice("role", List.of("all", "learner", "tagger")),
            Setting.choice("format", List.of("json", "avro", "registry")),
            Setting.choice("tagger-guarantee", List.of("at-least-once", "exactly-once")),
            Setting.matching("data-dir", "tagstream-data", "a directory", ".+"),
            Setting.integer("kafka-port", 9092, 0, 65_535),
            Setting.matching("listen", "127.0.0.1", "a host name or address", "\\S+"),
            Setting.matching("advertise", "", "a host name or address", "\\S+"),
            new Setting(
                "http-port",
                "8080",
                "a port from 0 to 65535, or off",
                value ->
                    value.equalsIgnoreCase("off")
                        ? "off"
                        : Setting.integer("http-port", 0, 0, 65_535).canonical().apply(value)),
            Setting.matching("http-listen", "127.0.0.1", "a host name or address", "\\S+"),
            Setting.matching(
                "http-hosts", "", "host names with commas between", "[^\\s,:/]+( *, *[^\\s,:/]+)*"),
            new Setting("http-token", "", "a token", Config::token),
            Setting.integer("partitions", 0, 1, 10_000),
            Setting.integer("replication", 0, 1, 100),
            Setting.integer("standbys", 1, 0, 100),
            Setting.integer("commit-millis", 100, 10, 10_000),
            Setting.integer("threads", 1, 1, 1_000));
    Stream<Setting> topics =
        Arrays.stream(Topic.values()).map(topic -> topicName("topics." + topic.title(), ""));
    return Stream.of(
            general,
            topics,
            LearnerTopology.SETTINGS.stream(),
            FeedbackTopology.SETTINGS.stream(),
            EventTopology.SETTINGS.stream())
        .flatMap(settings -> settings)
        .collect(Collectors.toMap(Setting::name, setting -> setting));
  }

  static Setting topicName(String name, String fallback) {
    return Setting.matching(name, fallback, NAME_RULE, TOPIC_NAME);
  }

  /** Refused here, since a setting's own refusal would repeat it. */
  private static String token(String value) {
    if (!value.strip().matches("\\p{Graph}+")) {
      throw new Refusal("setting http-token must be printable ASCII without spaces");
    }
    return value.strip();
  }

  /** The names of the process's own settings. */
  static Set<String> names() {
    return OWN.keySet();
  }

  /** Takes a YAML file's settings. Paths in it are relative to the file. */
  public Config load(Path file) throws IOException {
    String text = InputFile.readText(file.toString());
    try {
      for (Map.Entry<String, String> entry : YamlFile.flatten(text).entrySet()) {
        set(entry.getKey(), entry.getValue(), value -> file.resolveSibling(path(value)));
      }
    } catch (Refusal refusal) {
      throw refusal.at(file.toString());
    }
    return this;
  }

  /** Takes one setting, over any earlier value. */
  public Config set(String name, String value) throws IOException {
    set(name, value, Config::path);
    return this;
  }

  private void set(String name, String value, Function<String, Path> paths) throws IOException {
    Setting setting = OWN.get(name);
    if (name.equals(COMMAND_CONFIG)) {
      loadProperties(paths.apply(value));
    } else if (name.equals(KAFKA + "bootstrap.servers")) {
      set("bootstrap-servers", value.strip());
    } else if (name.startsWith(KAFKA)) {
      kafka.put(name.substring(KAFKA.length()), value);
    } else if (name.startsWith(PipelineSettings.SECTION)) {
      pipelines.set(name, value, paths);
    } else if (setting == null) {
      setForModels(name, value, paths);
    } else {
      String checked = setting.check(value);
      own.put(name, name.equals("data-dir") ? paths.apply(checked).toString() : checked);
    }
  }

  private void loadProperties(Path file) throws IOException {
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

  private void setForModels(String name, String value, Function<String, Path> paths)
      throws IOException {
    int start = settingStart(name);
    String tail = name.substring(start);
    boolean gate = GateSettings.isSetting(tail);
    Map<String, String> common = gate ? allGates : allModels;
    Map<String, String> settings =
        start == 0
            ? common
            : (gate ? gateByModel : byModel)
                .computeIfAbsent(
                    ModelName.of(name.substring(MODELS.length(), start - 1)),
                    unused -> new TreeMap<>());
    if (!gate) {
      setForModel(settings, tail, value, paths);
    } else if (tail.equals(GateSettings.FILE)) {
      settings.put(tail, value.isEmpty() ? "" : paths.apply(value).toString());
    } else {
      settings.put(tail, GateSettings.MARGIN.check(value));
    }
  }

  /** Where the setting starts in {@code models.NAME.SETTING}; 0 in any other name. */
  private static int settingStart(String name) {
    // A model's name may hold dots, so the setting is the longest tail that is one.
    for (int dot = name.indexOf('.', MODELS.length());
        name.startsWith(MODELS) && dot > 0;
        dot = name.indexOf('.', dot + 1)) {
      String tail = name.substring(dot + 1);
      if (ModelSettings.isSetting(tail) || tail.indexOf('.') < 0) {
        return dot + 1;
      }
    }
    return 0;
  }

  /** Whether a setting's value is the path of a file to read. */
  public static boolean isFile(String name) {
    return name.equals(COMMAND_CONFIG) || ModelSettings.isFile(name.substring(settingStart(name)));
  }

  private void setForModel(
      Map<String, String> settings, String name, String value, Function<String, Path> paths)
      throws IOException {
    if (!ModelSettings.isSetting(name)) {
      Set<String> known = new TreeSet<>(ModelSettings.names());
      if (settings == allModels) {
        known.addAll(names());
        known.add(COMMAND_CONFIG);
        // A slip in a section's name is nearest to the same setting in the right section.
        Stream.of(KAFKA, PipelineSettings.SECTION, MODELS)
            .filter(section -> name.contains("."))
            .forEach(section -> known.add(section + name.substring(name.indexOf('.') + 1)));
      }
      known.addAll(List.of(GateSettings.FILE, GateSettings.MARGIN.name()));
      throw Setting.unknown(name, known);
    }
    if (!ModelSettings.isFile(name) || value.isEmpty()) {
      settings.put(name, ModelSettings.check(name, value));
      return;
    }
    Path file = paths.apply(value);
    String text = InputFile.readText(file.toString());
    try {
      settings.put(name, ModelSettings.check(name, text));
    } catch (Refusal refusal) {
      throw refusal.at(file.toString());
    }
  }

  private static Path path(String value) {
    try {
      return Path.of(value);
    } catch (InvalidPathException e) {
      throw new Refusal(Refusal.quote(value) + " is no valid path");
    }
  }

  /** The model settings that were given for a model, without defaults. */
  public Map<String, String> given(String model) {
    Map<String, String> given = new TreeMap<>(allModels);
    given.putAll(byModel.getOrDefault(model, Map.of()));
    return given;
  }

  /** The settings of a new model by its name, all checked now. */
  public Function<String, ModelSettings> modelSettings() {
    ModelSettings common = ModelSettings.of(allModels);
    Map<String, ModelSettings> named = new HashMap<>();
    for (String model : byModel.keySet()) {
      try {
        named.put(model, ModelSettings.of(given(model)));
      } catch (Refusal refusal) {
        throw refusal.at("model " + model);
      }
    }
    return model -> named.getOrDefault(model, common);
  }

  /** Each model's quality gate, if it has one, all read now. */
  public Function<String, @Nullable ValidationGate> gates() throws IOException {
    return GateSettings.read(allGates, gateByModel);
  }

  /** The process's own settings, without defaults. */
  public Map<String, String> own() {
    return Map.copyOf(own);
  }

  public KafkaProperties kafka() {
    return kafka;
  }

  public PipelineSettings pipelines() {
    return pipelines;
  }

  public Format format() {
    return Format.valueOf(text("format").toUpperCase(Locale.ROOT));
  }

  public boolean has(String name) {
    return own.containsKey(name);
  }

  public String text(String name) {
    return own.getOrDefault(name, requireNonNull(OWN.get(name)).defaultValue());
  }

  public int number(String name) {
    return Integer.parseInt(text(name));
  }

  public String topic(Topic topic) {
    String name = "topics." + topic.title();
    return has(name) ? text(name) : text("prefix") + "." + topic.title();
  }

  /** Also the consumer group, and the start of transactional ids and internal topics' names. */
  public String applicationId(String name) {
    return text("prefix") + "." + name;
  }

  public String applicationId(Role role) {
    return applicationId(role.title());
  }

  public boolean runs(Role role) {
    return text("role").equals("all") || text("role").equals(role.host().title());
  }

  /** Where a command looks for the cluster. */
  public String clientServers() {
    return has("bootstrap-servers") ? text("bootstrap-servers") : "localhost:" + text("kafka-port");
  }
}
