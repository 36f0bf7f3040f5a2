package io.tagstream.streams.teacher;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.data.Hashing;
import io.tagstream.data.Input;
import io.tagstream.data.Prediction;
import io.tagstream.data.Refusal;
import io.tagstream.data.Request;
import io.tagstream.data.Text;
import io.tagstream.model.serving.ModelVersion;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * An input that a teacher may be asked about.
 *
 * @param key the same for the same text and labels, and no way back to the text
 */
public record Question(Input input, Text text, String key) {
  /** More would cost much, and is more than a language model annotates well. */
  public static final int MAX_CHARS = 10_000;

  private static final int KEY_BYTES = 16;

  /** Null if the input has no words, or is too long. */
  public static @Nullable Question of(Input input, TeacherSpec spec) {
    if (input.tokens().isEmpty() || input.edges() != null) {
      return null;
    }
    Text text = textOf(input);
    if (isTooLong(text)) {
      return null;
    }
    byte[] digest =
        Hashing.sha256().digest((spec.labels().keySet() + "\n" + text.value()).getBytes(UTF_8));
    return new Question(input, text, HexFormat.of().formatHex(digest, 0, KEY_BYTES));
  }

  static boolean isTooLong(Text text) {
    return text.value().length() > MAX_CHARS;
  }

  /** Its raw text, or else its tokens with spaces between. */
  static Text textOf(Input input) {
    return input.text() == null ? Text.join(input.tokens()) : input.text();
  }

  /** By its key, so the choice is random, owes nothing to the model, and is the same everywhere. */
  boolean isAudited(TeacherSpec spec) {
    return HexFormat.fromHexDigitsToLong(key, 0, 8) < spec.audit() * (1L << 32);
  }

  /** The model's answer; null if there is no model that can give one. */
  @Nullable Prediction predict(@Nullable ModelVersion version) {
    try {
      return version == null || version.labels().isEmpty()
          ? null
          : version.predictor().predict(new Request(input));
    } catch (Refusal untaggable) {
      return null;
    }
  }

  double confidence(@Nullable ModelVersion version) {
    Prediction prediction =
        version == null || !version.hasMeaningfulConfidence() ? null : predict(version);
    return prediction == null ? 0 : prediction.confidence();
  }
}
