package io.tagstream.streams.pipeline;

import static java.util.Objects.requireNonNullElse;

import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.RequestRecord;
import io.tagstream.data.Refusal;
import io.tagstream.data.Request;
import io.tagstream.io.Predictions;
import io.tagstream.io.Records;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tags the texts of one record, all with one version of the model. */
final class TextTagger {
  private final Function<Request, PredictionRecord> model;
  private final RequestRecord template;
  private final boolean dropsInvisible;
  private final boolean findsSpans;
  private final boolean spansOnly;
  private @Nullable TaggedText leastConfident;

  /**
   * The template has all of a request but its text.
   *
   * @param dropsInvisible whether the model sees each text as a person would
   * @param findsSpans whether the model's labels mark spans; only those can be found in windows
   * @param spansOnly whether spans are all that is needed, unless the template asks for more
   */
  TextTagger(
      Function<Request, PredictionRecord> model,
      RequestRecord template,
      boolean dropsInvisible,
      boolean findsSpans,
      boolean spansOnly) {
    this.model = model;
    this.template = template;
    this.dropsInvisible = dropsInvisible;
    this.findsSpans = findsSpans;
    this.spansOnly = spansOnly && !asksForEachToken();
  }

  /** The text is null where the template has tokens or features in its place. */
  TaggedText tag(@Nullable String text) {
    return tag(text, spansOnly);
  }

  /** The same with a confidence for each span, whatever the pipeline needs of other texts. */
  TaggedText tagWithConfidences(String text) {
    return tag(text, false);
  }

  private TaggedText tag(@Nullable String text, boolean onlySpans) {
    template.setSpansOnly(onlySpans);
    TaggedText tagged;
    if (text == null || refersToTokens()) {
      tagged = tagWhole(VisibleText.unchanged(requireNonNullElse(text, "")), text);
    } else {
      tagged = tagText(dropsInvisible ? VisibleText.of(text) : VisibleText.unchanged(text));
    }
    tagged.prediction().setId(template.getId());
    Double confidence = tagged.prediction().getConfidence();
    if (confidence != null && (leastConfident == null || confidence < confidence())) {
      leastConfident = tagged;
    }
    return tagged;
  }

  private boolean refersToTokens() {
    return Stream.of(
            template.getTokens(),
            template.getColumns(),
            template.getFeatures(),
            template.getPinned(),
            template.getEdges())
        .anyMatch(Objects::nonNull);
  }

  private boolean asksForEachToken() {
    return requireNonNullElse(template.getNbest(), 0) != 0
        || requireNonNullElse(template.getSamples(), 0) != 0
        || Boolean.TRUE.equals(template.getMarginals())
        || Boolean.TRUE.equals(template.getExplain());
  }

  /** Whole if the model takes it, so that the answer is the one that a request gets. */
  private TaggedText tagText(VisibleText text) {
    try {
      return tagWhole(text, text.value());
    } catch (Refusal refusal) {
      if (!findsSpans || asksForEachToken() || text.value().length() <= TextWindows.MIN_WINDOW) {
        throw refusal;
      }
      return new TaggedText(
          text, null, TextWindows.tag(text.value(), window -> model.apply(request(window))));
    }
  }

  private TaggedText tagWhole(VisibleText visible, @Nullable String text) {
    Request request = request(text);
    PredictionRecord prediction = model.apply(request);
    return new TaggedText(visible, Predictions.taggedInput(request, prediction), prediction);
  }

  private Request request(@Nullable String text) {
    template.setText(text);
    return Records.request(template);
  }

  boolean hasThreshold() {
    return template.getThreshold() != null;
  }

  boolean findsSpans() {
    return findsSpans;
  }

  /** Null if no text of the record has a confidence. */
  @Nullable TaggedText leastConfident() {
    return leastConfident;
  }

  /** That of the record: the least among its texts. */
  double confidence() {
    return leastConfident == null ? 1 : leastConfident.prediction().getConfidence();
  }
}
