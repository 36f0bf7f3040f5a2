package io.tagstream.streams.feedback;

import static java.util.Objects.requireNonNull;

import io.tagstream.avro.ExampleRecord;
import io.tagstream.avro.FeedbackRecord;
import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.RequestRecord;
import io.tagstream.data.Refusal;
import io.tagstream.io.Records;
import io.tagstream.streams.common.SourceRecord;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Feedback on a request, in exactly one of its forms. */
record Feedback(FeedbackRecord record) {
  Feedback {

    if (record.getFrom() != null || record.getTo() != null || record.getLabel() != null) {
      throw new Refusal(
          "from, to and label are for events, and need a key; a request takes labels, spans or tags");
    }
    if (record.getId() == null) {
      throw new Refusal("feedback needs the id of a request, or the key of some events");
    }
    List<String> forms =
        Stream.of("labels", "spans", "tags", "accept", "forget")
            .filter(form -> record.get(form) != null && !Boolean.FALSE.equals(record.get(form)))
            .toList();
    if (forms.size() != 1) {
      throw new Refusal(
          "feedback needs exactly one of labels, spans, tags, accept: true and forget: true, and this has "
              + (forms.isEmpty() ? "none" : String.join(" and ", forms)));
    }
  }

  static Feedback of(SourceRecord origin) {
    return new Feedback(Records.FEEDBACK.decode(origin.plain()));
  }

  RequestName name() {
    return RequestName.of(record.getModel(), record.getId());
  }

  boolean forgets() {
    return Boolean.TRUE.equals(record.getForget());
  }

  /**
   * The example that this makes of an exchange; null while that needs a prediction that it lacks.
   */
  @Nullable ExampleRecord example(Exchange exchange) {
    boolean accepts = Boolean.TRUE.equals(record.getAccept());
    PredictionRecord prediction = exchange.prediction();
    List<String> labels = record.getLabels();
    // One label for several words is right only if the model proves to be a classifier.
    boolean mayClassify = labels != null && labels.size() == 1 && exchange.mayBeOneItem();
    if (prediction == null && (accepts || mayClassify)) {
      return null;
    }
    RequestRecord input = Records.record(exchange.input());
    ExampleRecord given = new ExampleRecord();
    given.setId(record.getId());
    given.setText(input.getText());
    given.setTokens(input.getTokens());
    given.setColumns(input.getColumns());
    given.setFeatures(input.getFeatures());
    given.setContext(input.getContext());
    given.setEdges(input.getEdges());
    if (accepts) {
      accept(requireNonNull(prediction), given);
    } else {
      given.setLabels(labels);
      given.setTags(record.getTags());
    }
    given.setSpans(record.getSpans());
    given.setCovers(record.getCovers());
    given.setWeight(record.getWeight());
    given.setSource(record.getSource());
    // Checked, and in one spelling, so that spans and labels that say the same are the same.
    ExampleRecord example = Records.record(Records.example(given));
    example.setModel(name().model());
    return example;
  }

  private void accept(PredictionRecord prediction, ExampleRecord given) {
    if (prediction.getLabels() == null) {
      throw new Refusal(name() + " has no prediction to accept: " + prediction.getError());
    }
    if (record.getVersion() != null && !record.getVersion().equals(prediction.getVersion())) {
      throw new Refusal(
          "version "
              + record.getVersion()
              + " cannot be accepted: the remembered prediction for "
              + name()
              + " is of version "
              + prediction.getVersion());
    }
    given.setTags(prediction.getTags());
    given.setLabels(prediction.getTags() == null ? prediction.getLabels() : null);
  }
}
