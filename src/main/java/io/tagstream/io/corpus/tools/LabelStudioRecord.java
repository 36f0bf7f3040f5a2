package io.tagstream.io.corpus.tools;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tagstream.data.Refusal;
import io.tagstream.data.TextSpan;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A task of Label Studio's JSON export, or of JSON-MIN, which flattens a task and one annotation
 * into one object. Offsets are code points, and in old releases UTF-16 units.
 *
 * @param textField the field that the user says holds the text
 */
public record LabelStudioRecord(JsonNode json, @Nullable String textField) implements ToolRecord {
  private static final Set<String> METADATA_FIELDS =
      Set.of("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time");

  public static boolean matches(JsonNode json) {
    if (json.path("data").isObject()) {
      return !json.has("text") && !json.has("tokens") && !json.has("features");
    }
    return (json.has("annotation_id") && json.has("lead_time")) || !flatRegions(json).isEmpty();
  }

  @Override
  public boolean isDiscarded() {
    return isCancelled(json) || (!annotations().isEmpty() && annotation().isMissingNode());
  }

  @Override
  public boolean isAnnotated() {
    return isFlat()
        ? !json.path("annotation_id").asText("").isEmpty() || !flatRegions(json).isEmpty()
        : !annotation().isMissingNode();
  }

  @Override
  public String text() {
    JsonNode data = isFlat() ? json : json.path("data");
    if (textField != null || data.has("text")) {
      return ToolRecord.text(data.path(textField == null ? "text" : textField));
    }
    List<String> fields =
        data.properties().stream()
            .filter(
                field -> field.getValue().isTextual() && !METADATA_FIELDS.contains(field.getKey()))
            .map(field -> field.getKey())
            .toList();
    if (fields.size() > 1) {
      throw new Refusal(
          "the text may be any of "
              + Refusal.quote(String.join(", ", fields))
              + "; choose with --columns");
    }
    return ToolRecord.text(data.path(fields.isEmpty() ? "text" : fields.get(0)));
  }

  @Override
  public List<TextSpan> spans(String text) {
    if (!isFlat()
        && !regions().isEmpty()
        && regions().stream().allMatch(region -> region.has("choices"))) {
      throw ToolRecord.classifies();
    }
    List<TextSpan> spans = new ArrayList<>();
    for (JsonNode region : isFlat() ? flatRegions(json) : regions()) {
      for (JsonNode label : region.path("labels")) {
        spans.add(
            ToolSpan.of(
                    region.path("start"),
                    region.path("end"),
                    label,
                    region.path("text").textValue())
                .inCodePoints(text));
      }
    }
    return spans;
  }

  private boolean isFlat() {
    return !json.path("data").isObject();
  }

  private JsonNode annotations() {
    return json.has("completions") ? json.path("completions") : json.path("annotations");
  }

  /** The annotation marked as ground truth, or else the last that was not cancelled. */
  private JsonNode annotation() {
    JsonNode chosen = MissingNode.getInstance();
    for (JsonNode annotation : annotations()) {
      if (!isCancelled(annotation) && !chosen.path("ground_truth").asBoolean()) {
        chosen = annotation;
      }
    }
    return chosen;
  }

  private static boolean isCancelled(JsonNode annotation) {
    return annotation.path("was_cancelled").asBoolean();
  }

  private List<JsonNode> regions() {
    return annotation().path("result").valueStream().map(result -> result.path("value")).toList();
  }

  /** JSON-MIN lists regions under whatever the project calls its labels. */
  private static List<JsonNode> flatRegions(JsonNode json) {
    return json.valueStream()
        .filter(JsonNode::isArray)
        .flatMap(JsonNode::valueStream)
        .filter(region -> region.has("start") && region.path("labels").isArray())
        .toList();
  }
}
