package io.tagstream.io.corpus.tools;

import com.fasterxml.jackson.databind.JsonNode;
import io.tagstream.data.TextSpan;
import java.util.ArrayList;
import java.util.List;

/** A task of Prodigy's {@code db-out}. Its offsets are code points. */
public record ProdigyRecord(JsonNode json) implements ToolRecord {
  public static boolean matches(JsonNode json) {
    return json.has("_task_hash")
        || json.path("tokens").path(0).isObject()
        || List.of("accept", "reject", "ignore").contains(json.path("answer").asText());
  }

  @Override
  public boolean isDiscarded() {
    return isDeclined(json);
  }

  @Override
  public boolean isAnnotated() {
    return json.has("answer") || json.has("spans");
  }

  /** The binary interface asks about the span that it shows, and not about the rest. */
  @Override
  public boolean isComplete() {
    return !json.path("_view_id").asText().equals("ner") || json.path("spans").isEmpty();
  }

  @Override
  public String text() {
    return ToolRecord.text(json.path("text"));
  }

  @Override
  public List<TextSpan> spans(String text) {
    if (!json.has("spans")
        && (json.has("accept")
            || List.of("classification", "choice").contains(json.path("_view_id").asText()))) {
      throw ToolRecord.classifies();
    }
    List<TextSpan> spans = new ArrayList<>();
    for (JsonNode span : json.path("spans")) {
      if (!isDeclined(span)) {
        spans.add(
            ToolSpan.of(
                    span.path("start"),
                    span.path("end"),
                    span.path("label"),
                    span.path("text").textValue())
                .inCodePoints(text));
      }
    }
    return spans;
  }

  private static boolean isDeclined(JsonNode answered) {
    return List.of("reject", "ignore").contains(answered.path("answer").asText());
  }
}
