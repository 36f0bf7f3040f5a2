package io.tagstream.service.config;

import static java.util.Objects.requireNonNull;

import io.tagstream.data.Limits;
import io.tagstream.data.ModelName;
import io.tagstream.data.Refusal;
import io.tagstream.model.settings.Setting;
import io.tagstream.streams.teacher.TeacherSpec;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The settings under {@code teachers}. */
public final class TeacherSettings {
  static final String SECTION = "teachers.";

  private static final String LABELS = "labels.";
  private static final Pattern NAME = Pattern.compile("(?s)([A-Za-z0-9_-]{1,64})\\.(.+)");

  private static final Map<String, Setting> SETTINGS =
      Stream.of(
              new Setting("model", ModelName.DEFAULT, "a model's name", ModelName::of),
              new Setting("url", "", "an address", TeacherSettings::url),
              Setting.matching("llm", "", "the name of a language model", "\\S.*"),
              new Setting(
                  "api-key-env",
                  "",
                  "a variable's name",
                  value -> PipelineDefinition.variable("api-key-env", value)),
              Setting.lines("guidance"),
              Setting.choice("task", List.of("spans", "classes")),
              Setting.number("below", "0.8", "0", "1"),
              Setting.number("audit", "0.02", "0", "1"),
              Setting.integer("calls-per-hour", 1_000, 0, 1_000_000_000),
              Setting.integer("concurrency", 8, 1, 1_000),
              Setting.duration("timeout", "60s"),
              Setting.choice("response-format", List.of("json_schema", "json_object", "none")))
          .collect(Collectors.toMap(Setting::name, setting -> setting));

  private final SortedMap<String, SortedMap<String, String>> byName = new TreeMap<>();

  TeacherSettings() {}

  static Set<String> names() {
    return SETTINGS.keySet();
  }

  /** Throws its own refusal, because the value may hold a password. */
  private static String url(String value) {
    Refusal invalid =
        new Refusal(
            "setting url must be an http:// or https:// address without a user or a password, such as http://127.0.0.1:11434/v1");
    try {
      URI address = URI.create(value.strip().replaceFirst("/chat/completions/?(\\?|$)", "$1"));
      if (address.getHost() == null
          || address.getUserInfo() != null
          || address.getFragment() != null
          || !String.valueOf(address.getScheme()).matches("https?")) {
        throw invalid;
      }
      return address.toString();
    } catch (IllegalArgumentException e) {
      throw invalid;
    }
  }

  /** Takes {@code teachers.NAME.SETTING}. */
  void set(String name, String value) {
    Matcher parts = NAME.matcher(name.substring(SECTION.length()));
    if (!parts.matches()) {
      throw new Refusal(
          Refusal.quote(name)
              + " is not teachers.NAME.SETTING, with a name of 1 to 64 ASCII letters, digits, '_' or '-'");
    }
    String key = parts.group(2);
    Setting setting = SETTINGS.get(key);
    try {
      if (setting == null && !key.startsWith(LABELS)) {
        throw Setting.unknown(
            key, Stream.concat(names().stream(), Stream.of(LABELS + "NAME")).toList());
      }
      byName
          .computeIfAbsent(parts.group(1), unused -> new TreeMap<>())
          .put(key, setting == null ? value.strip() : setting.check(value));
    } catch (Refusal refusal) {
      throw refusal.at("teacher " + parts.group(1));
    }
  }

  public List<TeacherSpec> specs(Config config) {
    return byName.keySet().stream().map(name -> spec(name, config)).toList();
  }

  public TeacherSpec spec(String name, Config config) {
    SortedMap<String, String> given = byName.get(name);
    if (given == null) {
      throw new Refusal(
          "there is no teacher "
              + Refusal.quote(name)
              + " in the configuration"
              + Setting.hint(name, byName.keySet()));
    }
    UnaryOperator<String> text =
        key -> given.getOrDefault(key, requireNonNull(SETTINGS.get(key)).defaultValue());
    SortedMap<String, String> labels = new TreeMap<>();
    given
        .subMap(LABELS, LABELS + Character.MAX_VALUE)
        .forEach((key, meaning) -> labels.put(key.substring(LABELS.length()), meaning));
    Duration timeout = Setting.toDuration(text.apply("timeout"));
    boolean classifies = text.apply("task").equals("classes");
    try {
      checkLabels(labels.keySet(), classifies);
      if (!given.containsKey("url") || !given.containsKey("llm") || timeout.isZero()) {
        throw new Refusal(
            "it needs a url, an llm, and a timeout above 0; there is no default address");
      }
    } catch (Refusal refusal) {
      throw refusal.at("teacher " + name);
    }
    return new TeacherSpec(
        name,
        text.apply("model"),
        config.applicationId(TeacherSpec.applicationName(name)),
        URI.create(text.apply("url")),
        text.apply("llm"),
        text.apply("api-key-env"),
        labels,
        text.apply("guidance"),
        classifies,
        Double.parseDouble(text.apply("below")),
        Double.parseDouble(text.apply("audit")),
        Long.parseLong(text.apply("calls-per-hour")),
        Integer.parseInt(text.apply("concurrency")),
        timeout,
        text.apply("response-format"));
  }

  private static void checkLabels(Set<String> labels, boolean classifies) {
    if (labels.size() < (classifies ? 2 : 1)) {
      throw new Refusal(
          "it needs labels, each with a description, such as 'labels: {CITY: a town or city}'; a classifier needs two");
    }
    Limits.check(labels.size(), classifies ? Limits.LABELS : Limits.LABELS / 2 - 1, "labels");
    for (String label : labels) {
      Limits.check(label.length(), Limits.LABEL_CHARS - "B-".length(), "characters in a label");
      if (label.isBlank() || (!classifies && label.matches("[BI]-.*"))) {
        throw new Refusal("label " + Refusal.quote(label) + " must be a span's type, such as CITY");
      }
    }
  }
}
