package io.tagstream.streams.pipeline;

import io.tagstream.avro.PredictedSpan;
import io.tagstream.io.JsonText;
import io.tagstream.io.Predictions;
import io.tagstream.io.StringNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Set;

/** Masks the texts of one record. A text that is JSON stays JSON. */
final class SpanMasker {
  /** JSON within JSON. Each level is tagged once more. */
  private static final int MAX_JSON_DEPTH = 4;

  /** A masked number becomes a string, which a consumer may not expect. */
  private static final double SURE_OF_NUMBER = 0.9;

  /** What to hide, in code points. */
  private record Range(String label, int start, int end) {}

  private final TextTagger tagger;
  private final Set<String> keep;
  private final StandIns standIns;

  /** Leaves the spans whose type is in {@code keep} as they are. */
  SpanMasker(TextTagger tagger, Set<String> keep, StandIns standIns) {
    this.tagger = tagger;
    this.keep = keep;
    this.standIns = standIns;
  }

  void mask(StringNode string) {
    mask(string, new ArrayList<>(), 0);
  }

  private void mask(StringNode string, List<Range> ranges, int depth) {
    String text = string.textValue();
    JsonText json = depth < MAX_JSON_DEPTH ? JsonText.parse(text) : null;
    if (json != null) {
      maskScalars(json, depth);
      string.replace(json.write());
    } else {
      spans(text)
          .forEach(span -> ranges.add(new Range(span.getLabel(), span.getStart(), span.getEnd())));
      string.replace(hide(text, ranges));
    }
  }

  /**
   * Each string is tagged alone, as a model of sentences needs. The whole is tagged too, since a
   * model of JSON lines or a rule may need a field's name to recognise its value.
   */
  private void maskScalars(JsonText json, int depth) {
    Deque<PredictedSpan> inWhole = new ArrayDeque<>(spans(json.unescaped()));
    for (JsonText.Scalar scalar : json.scalars()) {
      while (!inWhole.isEmpty() && inWhole.peek().getEnd() <= scalar.start()) {
        inWhole.remove();
      }
      List<Range> ranges = within(scalar, inWhole);
      if (scalar.kind() == JsonText.Kind.STRING) {
        mask(scalar.value(), ranges, depth + 1);
      } else {
        scalar.value().replace(hide(scalar.value().textValue(), ranges));
      }
    }
  }

  /** The parts of these spans that are in the scalar. */
  private static List<Range> within(JsonText.Scalar scalar, Deque<PredictedSpan> spans) {
    String value = scalar.value().textValue();
    int length = value.codePointCount(0, value.length());
    List<Range> ranges = new ArrayList<>();
    for (PredictedSpan span : spans) {
      if (length == 0 || span.getStart() >= scalar.start() + length) {
        break;
      }
      if (mayReplace(span, scalar.kind())) {
        ranges.add(
            new Range(
                span.getLabel(),
                Math.max(0, span.getStart() - scalar.start()),
                Math.min(length, span.getEnd() - scalar.start())));
      }
    }
    return ranges;
  }

  private static boolean mayReplace(PredictedSpan span, JsonText.Kind kind) {
    return switch (kind) {
      case STRING -> true;
      case NUMBER -> span.getConfidence() >= SURE_OF_NUMBER;
      case NAME -> Predictions.BY_RULE.equals(span.getFoundBy());
    };
  }

  private List<PredictedSpan> spans(String text) {
    return tagger.tag(text).spansInOriginal().stream()
        .filter(span -> !keep.contains(span.getLabel()))
        .toList();
  }

  /** Ranges that overlap become one, with the label of the first. */
  private String hide(String text, List<Range> ranges) {
    if (ranges.isEmpty()) {
      return text;
    }
    ranges.sort(Comparator.comparingInt(Range::start));
    StringBuilder masked = new StringBuilder(text.length());
    int[] codePoints = text.codePoints().toArray();
    int at = 0;
    for (int i = 0; i < ranges.size(); ) {
      Range first = ranges.get(i);
      masked.append(new String(codePoints, at, first.start - at));
      for (at = first.end; i < ranges.size() && ranges.get(i).start < at; i++) {
        at = Math.max(at, ranges.get(i).end);
      }
      masked.append(
          standIns.of(first.label, new String(codePoints, first.start, at - first.start)));
    }
    return masked.append(new String(codePoints, at, codePoints.length - at)).toString();
  }
}
