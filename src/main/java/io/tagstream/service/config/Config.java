package io.tagstream.service.config;

import io.tagstream.io.Format;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.model.training.ValidationGate;
import io.tagstream.streams.common.Topic;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The checked settings of a process, in sections that {@link ConfigLoader} fills. */
public final class Config {
  final ProcessSettings process = new ProcessSettings();
  final NewModelSettings newModels = new NewModelSettings();
  final GateSettings gates = new GateSettings();
  private final KafkaProperties kafka = new KafkaProperties();
  private final PipelineSettings pipelines = new PipelineSettings();
  private final TeacherSettings teachers = new TeacherSettings();

  /** Adds the settings of a YAML file. Paths in it are relative to the file. */
  public Config load(Path file) throws IOException {
    ConfigLoader.loadYaml(this, file);
    return this;
  }

  /** Adds one setting, in place of any earlier value. */
  public Config set(String name, String value) throws IOException {
    ConfigLoader.loadSetting(this, name, value);
    return this;
  }

  /** Whether a setting's value is the path of a file to read. */
  public static boolean isFile(String name) {
    return ConfigLoader.isFile(name);
  }

  /** The model settings that were given for a model, without defaults. */
  public Map<String, String> givenModelSettings(String model) {
    return newModels.given(model);
  }

  /** The settings of a new model, by its name. This call checks those of every model. */
  public Function<String, ModelSettings> modelSettings() {
    return newModels.resolve();
  }

  /** Reads the validation gates. The function gives null for a model without one. */
  public Function<String, @Nullable ValidationGate> gates() throws IOException {
    return gates.read();
  }

  /** The process settings that were given, without defaults. */
  public Map<String, String> givenProcessSettings() {
    return process.given();
  }

  public KafkaProperties kafka() {
    return kafka;
  }

  public PipelineSettings pipelines() {
    return pipelines;
  }

  public TeacherSettings teachers() {
    return teachers;
  }

  public Format format() {
    return Format.valueOf(text("format").toUpperCase(Locale.ROOT));
  }

  public boolean has(String name) {
    return process.isGiven(name);
  }

  public String text(String name) {
    return process.get(name);
  }

  public int number(String name) {
    return Integer.parseInt(text(name));
  }

  public String topic(Topic topic) {
    String name = "topics." + topic.title();
    return has(name) ? text(name) : text("prefix") + "." + topic.title();
  }

  /**
   * Kafka Streams also uses it as the consumer group, and as the prefix of transactional ids and
   * internal topics.
   */
  public String applicationId(String name) {
    return text("prefix") + "." + name;
  }

  public String applicationId(Role role) {
    return applicationId(role.title());
  }

  public boolean runs(Role role) {
    return text("role").equals("all") || text("role").equals(role.processRole().title());
  }

  /** The configured cluster, or else the embedded broker of a service on this machine. */
  public String clientBootstrapServers() {
    return has("bootstrap-servers") ? text("bootstrap-servers") : "localhost:" + text("kafka-port");
  }
}
