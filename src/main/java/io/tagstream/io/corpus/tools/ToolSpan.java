package io.tagstream.io.corpus.tools;

import com.fasterxml.jackson.databind.JsonNode;
import io.tagstream.data.Refusal;
import io.tagstream.data.TextSpan;
import org.jspecify.annotations.Nullable;

/**
 * A span as an annotation tool gives it. Tools that run in a browser may count UTF-16 units.
 *
 * @param covered the span's own text, if the tool records it
 */
record ToolSpan(int start, int end, String label, @Nullable String covered) {
  static ToolSpan of(JsonNode start, JsonNode end, JsonNode label, @Nullable String covered) {
    if (!isOffset(start) || !isOffset(end) || !label.isTextual()) {
      throw new Refusal("a span needs a start and an end, as whole numbers, and a label");
    }
    return new ToolSpan(start.intValue(), end.intValue(), label.textValue(), covered);
  }

  private static boolean isOffset(JsonNode value) {
    return value.canConvertToExactIntegral() && value.canConvertToInt();
  }

  /** Takes the offsets as UTF-16 units. */
  TextSpan inUnits(String text) {
    if (!fits(text.length())) {
      throw new Refusal(
          "span "
              + Refusal.quote(label)
              + " at "
              + start
              + ".."
              + end
              + " does not fit the text, which has "
              + text.length()
              + " UTF-16 units");
    }
    return new TextSpan(text.codePointCount(0, start), text.codePointCount(0, end), label, null);
  }

  /** Takes the offsets as code points, unless the span's own text shows them to be units. */
  TextSpan inCodePoints(String text) {
    if (covered == null
        || (fits(text.codePointCount(0, text.length()))
            && covers(
                text.substring(text.offsetByCodePoints(0, start), text.offsetByCodePoints(0, end)),
                covered))) {
      return new TextSpan(start, end, label, null);
    }
    if (fits(text.length()) && covers(text.substring(start, end), covered)) {
      return inUnits(text);
    }
    // With its text, the span is refused for what it does cover.
    return new TextSpan(start, end, label, covered);
  }

  private boolean fits(int length) {
    return start >= 0 && start < end && end <= length;
  }

  /** A browser's selection keeps neither runs of white space nor line ends as they were. */
  private static boolean covers(String part, String covered) {
    return visible(part).equals(visible(covered));
  }

  private static String visible(String text) {
    return text.replaceAll("(?U)\\s|\\\\n", "");
  }
}
