package io.tagstream.io.corpus.tools;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tagstream.data.Refusal;
import io.tagstream.data.TextSpan;
import java.util.ArrayList;
import java.util.List;

/** A record of doccano's JSONL export. Its offsets are UTF-16 units. */
public record DoccanoRecord(JsonNode json) implements ToolRecord {
  /** Where the spans are depends on the release and the kind of project. */
  private static final List<String> SPAN_FIELDS = List.of("entities", "label", "labels");

  public static boolean matches(JsonNode json) {
    if (json.has("spans") || json.has("tokens") || json.has("features")) {
      return false;
    }
    JsonNode labels = json.path("labels");
    if (labels.isArray()) {
      // This project's own labels are strings, and so are its ids.
      return labels.isEmpty() ? json.path("id").isNumber() : labels.get(0).isArray();
    }
    return json.path("label").isArray() || json.path("entities").isArray();
  }

  @Override
  public boolean isDiscarded() {
    return false;
  }

  /** The export does not tell a text that nobody opened from one without entities. */
  @Override
  public boolean isAnnotated() {
    return true;
  }

  @Override
  public String text() {
    return ToolRecord.text(json.has("text") ? json.path("text") : json.path("data"));
  }

  @Override
  public List<TextSpan> spans(String text) {
    List<TextSpan> spans = new ArrayList<>();
    for (JsonNode mark : marks()) {
      spans.add(span(mark).inUnits(text));
    }
    return spans;
  }

  private JsonNode marks() {
    return SPAN_FIELDS.stream()
        .map(json::path)
        .filter(marks -> !marks.isEmpty())
        .findFirst()
        .orElse(MissingNode.getInstance());
  }

  private static ToolSpan span(JsonNode mark) {
    if (mark.isArray()) {
      return ToolSpan.of(mark.path(0), mark.path(1), mark.path(2), null);
    }
    if (!mark.has("start_offset")) {
      throw new Refusal(
          "doccano's spans are [start, end, label] or have start_offset and end_offset, unlike "
              + Refusal.quote(mark.toString()));
    }
    return ToolSpan.of(
        mark.path("start_offset"), mark.path("end_offset"), mark.path("label"), null);
  }
}
