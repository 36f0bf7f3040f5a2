package io.tagstream.io.corpus.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.tagstream.data.Refusal;
import io.tagstream.data.TextSpan;
import java.util.List;

/** One text in an annotation tool's export. */
public interface ToolRecord {
  JsonNode json();

  /** Whether its annotator rejected it or passed it over. */
  boolean isDiscarded();

  boolean isAnnotated();

  String text();

  /** The spans over its text, in code points. */
  List<TextSpan> spans(String text);

  /** Whether the text outside the spans was judged too. */
  default boolean isComplete() {
    return true;
  }

  static String text(JsonNode value) {
    if (!value.isTextual()) {
      throw new Refusal("the task has no text");
    }
    // Half a surrogate pair is replaced, as in every other record.
    return new String(value.textValue().getBytes(UTF_8), UTF_8);
  }

  /** Reading such a task as a text without spans would teach the wrong thing. */
  static Refusal classifies() {
    return new Refusal(
        "the task classifies its text and marks no spans; give classes as a CSV of text,label");
  }
}
