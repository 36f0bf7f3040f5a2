package io.tagstream.service.config;

import io.tagstream.data.Refusal;
import io.tagstream.io.corpus.InputFile;
import io.tagstream.model.VectorTables;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.rules.RulesFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The settings that new models start with. */
final class NewModelSettings {
  private static final String VECTORS = "vectors";

  private final ModelOverrides values = new ModelOverrides();

  /** By path. A file of vectors may take a minute to read, so that waits until it is needed. */
  private final Map<String, VectorTables.Named> tables = new HashMap<>();

  /** A null model stands for all models. A setting that names a file takes the file's text. */
  void set(@Nullable String model, String name, String value, Function<String, Path> paths)
      throws IOException {
    if (name.equals(VECTORS) && ModelSettings.isVectorFile(value)) {
      Path file = paths.apply(value);
      if (value.isBlank() || !Files.exists(file)) {
        throw new Refusal(
            "setting vectors must be english, none or a file of word vectors, and there is no file "
                + Refusal.quote(file.toString()));
      }
      values.put(model, name, file.toAbsolutePath().toString());
      return;
    }
    if (!ModelSettings.isFile(name) || value.isEmpty()) {
      values.put(model, name, ModelSettings.check(name, value));
      return;
    }
    Path file = paths.apply(value);
    String text = InputFile.readText(file.toString());
    try {
      values.put(
          model,
          name,
          name.equals("rules")
              ? RulesFile.canonical(text, list -> InputFile.readText(sibling(file, list)))
              : ModelSettings.check(name, text));
    } catch (Refusal refusal) {
      throw refusal.at(file.toString());
    }
  }

  private static String sibling(Path file, String name) {
    try {
      return file.toAbsolutePath().resolveSibling(name).toString();
    } catch (InvalidPathException e) {
      throw new Refusal(Refusal.quote(name) + " is no valid path");
    }
  }

  Map<String, String> given(String model) {
    return withTableLoaded(values.of(model));
  }

  private Map<String, String> withTableLoaded(Map<String, String> given) {
    Map<String, String> loaded = new TreeMap<>(given);
    loaded.computeIfPresent(
        VECTORS,
        (name, value) ->
            ModelSettings.isVectorFile(value)
                ? tables.computeIfAbsent(value, VectorTables::load).name()
                : value);
    return loaded;
  }

  /** Checks every model's settings together, and returns them by model name. */
  Function<String, ModelSettings> resolve() {
    ModelSettings common = ModelSettings.of(withTableLoaded(values.common()));
    Map<String, ModelSettings> byModel = new HashMap<>();
    for (String model : values.models()) {
      try {
        byModel.put(model, ModelSettings.of(given(model)));
      } catch (Refusal refusal) {
        throw refusal.at("model " + model);
      }
    }
    return model -> byModel.getOrDefault(model, common);
  }
}
