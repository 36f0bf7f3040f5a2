package io.tagstream.data;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a model may be called. Names appear in record keys and store keys. */
public final class ModelName {
  public static final String DEFAULT = "default";

  private static final Pattern VALID = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,127}");

  private ModelName() {}

  /** The given name, or the default in place of none. */
  public static String of(@Nullable String name) {
    if (name == null) {
      return DEFAULT;
    }
    if (!VALID.matcher(name).matches()) {
      throw new Refusal(
          "bad model name "
              + Refusal.quote(name)
              + ": use 1 to 128 ASCII letters, digits, '.', '_' or '-', starting with a letter or digit");
    }
    return name;
  }
}
