package io.tagstream.service.config;

import static java.util.Objects.requireNonNull;

import io.tagstream.data.ModelName;
import io.tagstream.data.Refusal;
import io.tagstream.io.FieldMap;
import io.tagstream.io.corpus.InputFile;
import io.tagstream.model.settings.Setting;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.pipeline.PipelineSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/** The settings under {@code pipelines}. */
public final class PipelineSettings {
  static final String SECTION = "pipelines.";
  private static final String FIELDS = "fields.";
  private static final Pattern NAME = Pattern.compile("([A-Za-z0-9_-]{1,64})\\.(.+)");
  private static final Map<String, Setting> SETTINGS =
      Stream.of(
              ProcessSettings.topicName("source", ""),
              ProcessSettings.topicName("sink", ""),
              new Setting("model", ModelName.DEFAULT, "a model's name", ModelName::of),
              Setting.choice("writes", List.of("prediction", "enriched", "masked", "examples")),
              Setting.choice("start", List.of("earliest", "latest")),
              Setting.matching("schema", "", "a file", ".+"),
              Setting.matching("into", "prediction", "a field's name", "[A-Za-z_][A-Za-z0-9_]*"),
              Setting.matching("keep", "", "span types with commas between", ".*"),
              Setting.choice("review", List.of("true", "false")))
          .collect(Collectors.toMap(Setting::name, setting -> setting));

  private final SortedMap<String, Map<String, String>> byName = new TreeMap<>();

  PipelineSettings() {}

  static Set<String> names() {
    return SETTINGS.keySet();
  }

  /** Takes {@code pipelines.NAME.SETTING}. */
  void set(String name, String value, Function<String, Path> paths) {
    Matcher parts = NAME.matcher(name.substring(SECTION.length()));
    if (!parts.matches()) {
      throw new Refusal(
          Refusal.quote(name)
              + " is not pipelines.NAME.SETTING, with a name of 1 to 64 ASCII letters, digits, '_' or '-'");
    }
    String key = parts.group(2);
    Setting setting = SETTINGS.get(key);
    try {
      if (setting == null && !isField(key, true) && !isField(key, false)) {
        // The likeliest mistake is a field's name without the 'fields.' prefix.
        throw Setting.unknown(key, FieldMap.isName(key, true) ? List.of(FIELDS + key) : known());
      }
      String checked = setting == null ? value : setting.check(value);
      byName
          .computeIfAbsent(parts.group(1), unused -> new TreeMap<>())
          .put(key, key.equals("schema") ? paths.apply(checked).toString() : checked);
    } catch (Refusal refusal) {
      throw refusal.at("pipeline " + parts.group(1));
    }
  }

  private static boolean isField(String name, boolean examples) {
    return name.startsWith(FIELDS) && FieldMap.isName(name.substring(FIELDS.length()), examples);
  }

  private static List<String> known() {
    Stream<String> fields =
        Stream.of(true, false).flatMap(examples -> FieldMap.names(examples).stream());
    return Stream.concat(names().stream(), fields.map(field -> FIELDS + field)).toList();
  }

  /** Where a pipeline without committed offsets starts to read: earliest or latest. */
  public String startPosition(String pipeline) {
    return text(requireNonNull(byName.get(pipeline)), "start");
  }

  /** Every pipeline, checked as a whole. */
  public List<PipelineSpec> specs(Config config) throws IOException {
    List<PipelineSpec> specs = new ArrayList<>();
    for (Map.Entry<String, Map<String, String>> pipeline : byName.entrySet()) {
      try {
        PipelineSpec spec = spec(pipeline.getKey(), pipeline.getValue(), config);
        checkSettings(spec, pipeline.getValue().keySet());
        checkTopics(spec, config);
        specs.add(spec);
      } catch (Refusal refusal) {
        throw refusal.at("pipeline " + pipeline.getKey());
      }
    }
    return specs;
  }

  private static PipelineSpec spec(String name, Map<String, String> given, Config config)
      throws IOException {
    PipelineSpec.Writes writes =
        PipelineSpec.Writes.valueOf(text(given, "writes").toUpperCase(Locale.ROOT));
    boolean feed = writes == PipelineSpec.Writes.EXAMPLES;
    SortedMap<String, String> fields = new TreeMap<>();
    given.forEach(
        (setting, path) -> {
          if (setting.startsWith(FIELDS)) {
            fields.put(setting.substring(FIELDS.length()), path);
          }
        });
    // Review is off by default for masking, since it would show the text that is masked.
    String review =
        given.getOrDefault(
            "review", Boolean.toString(!feed && writes != PipelineSpec.Writes.MASKED));
    return new PipelineSpec(
        name,
        text(given, "source"),
        feed
            ? config.topic(Topic.EXAMPLES)
            : given.getOrDefault("sink", config.text("prefix") + "." + name),
        text(given, "model"),
        writes,
        new FieldMap(fields),
        given.containsKey("schema") ? schema(text(given, "schema")) : null,
        text(given, "into"),
        Arrays.stream(text(given, "keep").split(","))
            .map(String::strip)
            .filter(type -> !type.isEmpty())
            .collect(Collectors.toSet()),
        Boolean.parseBoolean(review));
  }

  private static String text(Map<String, String> given, String name) {
    return given.getOrDefault(name, requireNonNull(SETTINGS.get(name)).defaultValue());
  }

  private static Schema schema(String file) throws IOException {
    String text = InputFile.readText(file);
    try {
      return new Schema.Parser().parse(text);
    } catch (RuntimeException e) {
      throw new Refusal(
          file + " is no Avro schema: " + Refusal.quote(String.valueOf(e.getMessage())));
    }
  }

  private static void checkSettings(PipelineSpec spec, Set<String> given) {
    if (spec.source().isEmpty()) {
      throw new Refusal("it needs a source topic");
    }
    for (String name : given) {
      if (!applies(name, spec)) {
        throw new Refusal(
            "setting "
                + name
                + " does not go with 'writes: "
                + spec.writes().name().toLowerCase(Locale.ROOT)
                + "'");
      }
    }
    Set<String> fields = spec.fields().paths().keySet();
    if (!fields.isEmpty() && !spec.fields().namesInput()) {
      throw new Refusal("its fields need one of text, tokens and features");
    }
    if (fields.contains("context")
        && fields.stream().anyMatch(field -> field.startsWith("context."))) {
      throw new Refusal("give fields.context or fields.context.NAME, not both");
    }
    if (spec.isFeed()
        && !fields.isEmpty()
        && Stream.of("labels", "spans", "tags").noneMatch(fields::contains)) {
      throw new Refusal("its fields need one of labels, spans and tags");
    }
  }

  private static boolean applies(String name, PipelineSpec spec) {
    boolean masks = spec.writes() == PipelineSpec.Writes.MASKED;
    return switch (name) {
      case "into" -> spec.writes() == PipelineSpec.Writes.ENRICHED;
      case "keep" -> masks;
      case "sink", "review" -> !spec.isFeed();
      // With masking, these would copy the text unmasked, or let a record decide what is masked.
      case "fields.tokens", "fields.columns", "fields.features", "fields.pinned" ->
          !masks && isField(name, spec.isFeed());
      default -> !name.startsWith(FIELDS) || isField(name, spec.isFeed());
    };
  }

  private static void checkTopics(PipelineSpec spec, Config config) {
    if (spec.source().equals(spec.sink())) {
      throw new Refusal("it would read what it writes, on topic " + spec.source());
    }
    for (Topic reserved : Topic.values()) {
      String topic = config.topic(reserved);
      if (topic.equals(spec.source()) || (!spec.isFeed() && topic.equals(spec.sink()))) {
        throw new Refusal(
            "topic " + topic + " is tagstream's own; choose another source, sink or name");
      }
    }
  }
}
