package io.tagstream.service.config;

import io.tagstream.model.settings.ModelSettings;
import org.jspecify.annotations.Nullable;

/**
 * The name of a setting, split into the model that it is for and the setting itself.
 *
 * @param model the unchecked NAME of {@code models.NAME.SETTING}; null for any other name
 */
record ModelSettingKey(@Nullable String model, String setting) {
  static final String SECTION = "models.";

  static ModelSettingKey parse(String name) {
    // A model's name may contain dots, so the setting is the longest suffix that names one.
    for (int dot = name.indexOf('.', SECTION.length());
        name.startsWith(SECTION) && dot > 0;
        dot = name.indexOf('.', dot + 1)) {
      String suffix = name.substring(dot + 1);
      if (ModelSettings.isSetting(suffix) || suffix.indexOf('.') < 0) {
        return new ModelSettingKey(name.substring(SECTION.length(), dot), suffix);
      }
    }
    return new ModelSettingKey(null, name);
  }
}
