package io.tagstream.io;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Replaces strings and numbers in JSON, and leaves every other character as it is. */
final class JsonEdits {
  private record Edit(int start, int end, String value) {}

  private final String json;
  private final List<Edit> edits = new ArrayList<>();

  JsonEdits(String json) {
    this.json = json;
  }

  /**
   * Puts a string in place of a range of chars. Ranges may come in any order, and do not overlap.
   */
  void replace(int start, int end, String value) {
    edits.add(new Edit(start, end, value));
  }

  String apply() {
    edits.sort(Comparator.comparingInt(Edit::start));
    StringBuilder edited = new StringBuilder(json.length());
    int at = 0;
    for (Edit edit : edits) {
      edited.append(json, at, edit.start).append('"');
      appendEscaped(edit.value, edited);
      edited.append('"');
      at = edit.end;
    }
    return edited.append(json, at, json.length()).toString();
  }

  /** Half a surrogate pair has no form in UTF-8, and stays an escape. */
  private static void appendEscaped(String value, StringBuilder json) {
    new String(JsonStringEncoder.getInstance().quoteAsString(value))
        .codePoints()
        .forEachOrdered(
            c -> {
              if (Character.getType(c) == Character.SURROGATE) {
                json.append("\\u").append(Integer.toHexString(c));
              } else {
                json.appendCodePoint(c);
              }
            });
  }
}
