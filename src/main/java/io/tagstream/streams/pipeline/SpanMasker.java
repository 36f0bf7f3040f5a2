package io.tagstream.streams.pipeline;

import io.tagstream.avro.PredictedSpan;
import io.tagstream.io.JsonText;
import io.tagstream.io.StringNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Masks the texts of one record. A text that is JSON stays JSON. */
final class SpanMasker {
  /** JSON within JSON. Each level is tagged once more. */
  private static final int MAX_JSON_DEPTH = 4;

  /**
   * Masking a name or a number changes a record's shape, so a span that is likely wrong does not.
   */
  private static final double LIKELY = 0.5;

  /**
   * For a span that runs across JSON's punctuation, or is as short as most codes and counts are.
   */
  private static final double SURE = 0.9;

  private static final int IDENTIFYING_LENGTH = 6;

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
      spans(text, tagger::tag)
          .forEach(span -> ranges.add(new Range(span.getLabel(), span.getStart(), span.getEnd())));
      string.replace(hide(text, ranges));
    }
  }

  /**
   * Each string is tagged alone, as a model of sentences needs. The whole is tagged too, since a
   * model of JSON lines or a rule may need a field's name to recognise its value.
   */
  private void maskScalars(JsonText json, int depth) {
    Deque<PredictedSpan> inWhole =
        new ArrayDeque<>(spans(json.unescaped(), tagger::tagWithConfidences));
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
  private List<Range> within(JsonText.Scalar scalar, Deque<PredictedSpan> spans) {
    String value = scalar.value().textValue();
    int length = value.codePointCount(0, value.length());
    List<Range> ranges = new ArrayList<>();
    for (PredictedSpan span : spans) {
      if (length == 0 || span.getStart() >= scalar.start() + length) {
        break;
      }
      if (span.getEnd() > scalar.start() && mayReplace(span, scalar, length)) {
        ranges.add(
            new Range(
                span.getLabel(),
                Math.max(0, span.getStart() - scalar.start()),
                Math.min(length, span.getEnd() - scalar.start())));
      }
    }
    return ranges;
  }

  private boolean mayReplace(PredictedSpan span, JsonText.Scalar scalar, int length) {
    boolean isInside =
        span.getStart() >= scalar.start() && span.getEnd() <= scalar.start() + length;
    return scalar.kind() == JsonText.Kind.STRING
        || tagger.hasThreshold()
        || span.getConfidence() >= (isInside && length >= IDENTIFYING_LENGTH ? LIKELY : SURE);
  }

  /**
   * By their starts. They overlap if the text has two readings, with and without its invisible
   * parts.
   */
  private List<PredictedSpan> spans(String text, Function<String, TaggedText> tagging) {
    TaggedText tagged = tagging.apply(text);
    String spaced = tagged.visible().spaced();
    return Stream.concat(
            tagged.spansInOriginal().stream(),
            spaced == null ? Stream.empty() : tagging.apply(spaced).spansInOriginal().stream())
        .filter(span -> !keep.contains(span.getLabel()))
        .sorted(Comparator.comparingInt(PredictedSpan::getStart))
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
