package io.tagstream.streams.pipeline;

import io.tagstream.avro.PredictedSpan;
import io.tagstream.avro.PredictionRecord;
import io.tagstream.data.Refusal;
import io.tagstream.data.SpanLabel;
import io.tagstream.streams.tagger.ServedModels;
import java.util.List;
import java.util.Set;

/** Redacts a text by replacing each predicted span with its type in brackets. */
final class SpanMasker {
  private SpanMasker() {}

  /** Leaves the spans whose type is in {@code keep} as they are. */
  static String mask(String text, ServedModels.Answer answer, Set<String> keep) {
    PredictionRecord prediction = answer.prediction();
    if (prediction.getTags() != null || !areAllSpanLabels(answer.modelLabels())) {
      throw new Refusal(
          "model "
              + prediction.getModel()
              + " cannot mask: it needs span labels, such as B-NAME, and no others but O");
    }
    StringBuilder masked = new StringBuilder();
    int[] codePoints = text.codePoints().toArray();
    int at = 0;
    for (PredictedSpan span : prediction.getSpans()) {
      if (!keep.contains(span.getLabel())) {
        masked.append(new String(codePoints, at, span.getStart() - at));
        masked.append('[').append(span.getLabel()).append(']');
        at = span.getEnd();
      }
    }
    return masked.append(new String(codePoints, at, codePoints.length - at)).toString();
  }

  /** A label such as {@code NAME} makes no span, so the text that it marks would stay unmasked. */
  private static boolean areAllSpanLabels(List<String> labels) {
    return SpanLabel.markSpans(labels) && SpanLabel.areAllOfSpans(labels);
  }
}
