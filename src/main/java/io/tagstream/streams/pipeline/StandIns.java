package io.tagstream.streams.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.security.GeneralSecurityException;
import java.text.Normalizer;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Makes the text that replaces a span. For one thread. */
final class StandIns {
  private static final String HMAC = "HmacSHA256";
  private static final int HASH_BYTES = 8;

  private final PipelineSpec.MaskStyle style;
  private final @Nullable Mac mac;

  /** The key is for {@code mask: hash} alone. */
  StandIns(PipelineSpec.MaskStyle style, @Nullable String key) {
    this.style = style;
    try {
      this.mac = key == null ? null : Mac.getInstance(HMAC);
      if (mac != null) {
        mac.init(new SecretKeySpec(requireNonNull(key).getBytes(UTF_8), HMAC));
      }
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JVM has " + HMAC, e);
    }
  }

  /** A hash leaves the label out, since one value may get different labels in different places. */
  String of(String label, String text) {
    return switch (style) {
      case LABEL -> "[" + label + "]";
      case STARS -> "*".repeat(text.codePointCount(0, text.length()));
      case HASH ->
          "[#"
              + hash(Normalizer.normalize(VisibleText.of(text).value(), Normalizer.Form.NFC))
              + "]";
    };
  }

  String hash(String text) {
    return HexFormat.of()
        .formatHex(requireNonNull(mac).doFinal(text.getBytes(UTF_8)), 0, HASH_BYTES);
  }
}
