package io.tagstream.io;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A text that happens to be JSON, as its names, strings and numbers, which can be replaced. */
public final class JsonText {
  /** Nothing is built from the tokens, so none needs a limit. */
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .build())
          .build();

  /** What a scalar is. */
  public enum Kind {
    NAME,
    STRING,
    NUMBER
  }

  /**
   * A name, string or number. Whatever replaces it is written as a string.
   *
   * @param start where its value starts in {@link #unescaped}, in code points
   */
  public record Scalar(Kind kind, StringNode value, int start) {}

  private final JsonEdits edits;
  private final List<Scalar> scalars = new ArrayList<>();
  private final StringBuilder unescaped = new StringBuilder();
  private int codePoints;
  private int tokens;
  private boolean hasBareValue;

  private JsonText(String json, String withoutMark) throws IOException {
    this.edits = new JsonEdits(json);
    int at = 0;
    try (JsonParser parser = FACTORY.createParser(withoutMark.toCharArray())) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        if (token.isScalarValue() && parser.getParsingContext().inRoot()) {
          hasBareValue = true;
        }
        tokens++;
        Kind kind = kind(token);
        if (kind != null) {
          at =
              addScalar(
                  json,
                  at,
                  kind,
                  (int) parser.currentTokenLocation().getCharOffset(),
                  parser.getText());
        }
      }
    }
    append(json.substring(at));
  }

  /** Null unless the text is a string in JSON, or one or more objects and lists. */
  public static @Nullable JsonText parse(String text) {
    String withoutMark =
        text.startsWith(DocumentCodec.BYTE_ORDER_MARK) ? " " + text.substring(1) : text;
    String content = withoutMark.strip();
    if (content.length() < 2
        || "{[\"".indexOf(content.charAt(0)) < 0
        || "}]\"".indexOf(content.charAt(content.length() - 1)) < 0) {
      return null;
    }
    try {
      JsonText json = new JsonText(text, withoutMark);
      return json.hasBareValue && json.tokens > 1 ? null : json;
    } catch (IOException notJson) {
      return null;
    }
  }

  private static @Nullable Kind kind(JsonToken token) {
    return switch (token) {
      case FIELD_NAME -> Kind.NAME;
      case VALUE_STRING -> Kind.STRING;
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> Kind.NUMBER;
      default -> null;
    };
  }

  /** Returns where the scalar's value ends in the JSON. */
  private int addScalar(String json, int from, Kind kind, int start, String value) {
    int quote = kind == Kind.NUMBER ? 0 : 1;
    int end = kind == Kind.NUMBER ? start + value.length() : closingQuote(json, start);
    append(json.substring(from, start + quote));
    scalars.add(
        new Scalar(
            kind,
            new StringNode(value, text -> edits.replace(start, end + quote, text)),
            codePoints));
    append(value);
    return end;
  }

  /** The parser does not say where a name ends. */
  private static int closingQuote(String json, int opening) {
    int at = opening + 1;
    while (json.charAt(at) != '"') {
      at += json.charAt(at) == '\\' ? 2 : 1;
    }
    return at;
  }

  private void append(String part) {
    unescaped.append(part);
    codePoints += part.codePointCount(0, part.length());
  }

  public List<Scalar> scalars() {
    return scalars;
  }

  /** The whole text, with each escape as the character that it stands for. */
  public String unescaped() {
    return unescaped.toString();
  }

  /** The JSON, with the replacements in it. */
  public String write() {
    return edits.apply();
  }
}
