package io.tagstream.io.corpus.tools;

import com.fasterxml.jackson.databind.JsonNode;
import io.tagstream.avro.RequestRecord;
import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.data.SpanLabel;
import io.tagstream.data.TextSpan;
import io.tagstream.io.corpus.common.Entry;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A task as an entry. Its text is tokenised here, as requests will be, whatever the tool did. */
public record ToolEntry(long line, byte[] rawBytes, ToolRecord task) implements Entry {
  @Override
  public Example example() {
    String text = task.text();
    Input input = Input.ofText(text);
    List<@Nullable String> labels =
        TextSpan.toLabels(Objects.requireNonNull(input.text()), task.spans(text));
    if (!task.isComplete()) {
      labels.replaceAll(label -> SpanLabel.OUTSIDE_LABEL.equals(label) ? null : label);
    }
    return new Example(input, labels);
  }

  @Override
  public RequestRecord request() {
    RequestRecord request = new RequestRecord();
    request.setId(id());
    request.setText(task.text());
    return request;
  }

  @Override
  public @Nullable String id() {
    JsonNode id = task.json().path("id");
    return id.isTextual() || id.isNumber() ? id.asText() : null;
  }
}
