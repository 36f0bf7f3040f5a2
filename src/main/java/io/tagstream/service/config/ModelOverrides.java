package io.tagstream.service.config;

import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Setting values for all models, and the values by which single models override them. */
final class ModelOverrides {
  private final Map<String, String> common = new TreeMap<>();
  private final Map<String, Map<String, String>> byModel = new TreeMap<>();

  /** A null model stands for all models. */
  void put(@Nullable String model, String name, String value) {
    (model == null ? common : byModel.computeIfAbsent(model, unused -> new TreeMap<>()))
        .put(name, value);
  }

  Map<String, String> common() {
    return common;
  }

  /** The models that override something. */
  Set<String> models() {
    return byModel.keySet();
  }

  Map<String, String> of(String model) {
    Map<String, String> values = new TreeMap<>(common);
    values.putAll(byModel.getOrDefault(model, Map.of()));
    return values;
  }
}
