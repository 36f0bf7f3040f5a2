package io.tagstream.service.config;

import io.tagstream.data.Refusal;
import io.tagstream.io.corpus.InputFile;
import io.tagstream.model.settings.ModelSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The settings that new models start with. */
final class NewModelSettings {
  private final ModelOverrides values = new ModelOverrides();

  /** A null model stands for all models. A setting that names a file takes the file's text. */
  void set(@Nullable String model, String name, String value, Function<String, Path> paths)
      throws IOException {
    if (!ModelSettings.isFile(name) || value.isEmpty()) {
      values.put(model, name, ModelSettings.check(name, value));
      return;
    }
    Path file = paths.apply(value);
    String text = InputFile.readText(file.toString());
    try {
      values.put(model, name, ModelSettings.check(name, text));
    } catch (Refusal refusal) {
      throw refusal.at(file.toString());
    }
  }

  Map<String, String> given(String model) {
    return values.of(model);
  }

  /** Checks every model's settings together, and returns them by model name. */
  Function<String, ModelSettings> resolve() {
    ModelSettings common = ModelSettings.of(values.common());
    Map<String, ModelSettings> byModel = new HashMap<>();
    for (String model : values.models()) {
      try {
        byModel.put(model, ModelSettings.of(values.of(model)));
      } catch (Refusal refusal) {
        throw refusal.at("model " + model);
      }
    }
    return model -> byModel.getOrDefault(model, common);
  }
}
