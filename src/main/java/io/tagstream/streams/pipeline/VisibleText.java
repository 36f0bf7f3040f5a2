package io.tagstream.streams.pipeline;

import io.tagstream.avro.PredictedSpan;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A text as a person sees it: without colour codes and invisible characters, which would cut a word
 * in two. Offsets are in code points.
 */
final class VisibleText {
  /** Syslog writes the escape character as #033. Joiners matter in other scripts and in emoji. */
  private static final Pattern INVISIBLE =
      Pattern.compile(
          "(?:\\e|#033)\\[[0-9;:?]{0,40}[A-Za-z]"
              + "|[\\p{Cf}\\p{Cs}&&[^\\u200C\\u200D]]"
              + "|(?<=[\\p{IsLatin}0-9])[\\u200C\\u200D]++");

  private static final char ESCAPE = 0x1B;
  private static final char FIRST_INVISIBLE = 0xAD;

  private final String original;
  private final String value;

  /** For each code point of the value, its offset in the original; null if the two are the same. */
  private final int @Nullable [] origins;

  private VisibleText(String original, String value, int @Nullable [] origins) {
    this.original = original;
    this.value = value;
    this.origins = origins;
  }

  static VisibleText unchanged(String text) {
    return new VisibleText(text, text, null);
  }

  static VisibleText of(String text) {
    if (!mayHaveInvisible(text) || !INVISIBLE.matcher(text).find()) {
      return unchanged(text);
    }
    BitSet hidden = new BitSet();
    INVISIBLE.matcher(text).results().forEach(match -> hidden.set(match.start(), match.end()));
    StringBuilder value = new StringBuilder(text.length());
    IntStream.Builder origins = IntStream.builder();
    for (int at = 0, offset = 0;
        at < text.length();
        at = text.offsetByCodePoints(at, 1), offset++) {
      if (!hidden.get(at)) {
        value.appendCodePoint(text.codePointAt(at));
        origins.add(offset);
      }
    }
    return new VisibleText(text, value.toString(), origins.build().toArray());
  }

  /** Far quicker than the pattern, and false for most texts. */
  private static boolean mayHaveInvisible(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == ESCAPE
          || (c == '#' && text.startsWith("#033", i))
          || (c >= FIRST_INVISIBLE
              && (Character.getType(c) == Character.FORMAT || Character.isSurrogate(c)))) {
        return true;
      }
    }
    return false;
  }

  /**
   * The original with spaces in place of what is invisible, since that may be all that parts two
   * words. Null if nothing is invisible.
   */
  @Nullable String spaced() {
    return origins == null
        ? null
        : INVISIBLE
            .matcher(original)
            .replaceAll(match -> " ".repeat(original.codePointCount(match.start(), match.end())));
  }

  String value() {
    return value;
  }

  /** Spans of the value as spans of the original, with anything invisible that is inside them. */
  List<PredictedSpan> inOriginal(List<PredictedSpan> spans) {
    if (origins == null) {
      return spans;
    }
    int[] codePoints = original.codePoints().toArray();
    List<PredictedSpan> moved = new ArrayList<>();
    for (PredictedSpan span : spans) {
      int start = origins[span.getStart()];
      int end = origins[span.getEnd() - 1] + 1;
      moved.add(
          PredictedSpan.newBuilder(span)
              .setStart(start)
              .setEnd(end)
              .setText(new String(codePoints, start, end - start))
              .build());
    }
    return moved;
  }
}
