package io.tagstream.data;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A labelled span of raw text as a user gives it: by offsets, by its own text, or both. */
public record TextSpan(
    @Nullable Integer start, @Nullable Integer end, String label, @Nullable String text) {

  private record Placed(int start, int end, String label) {
    @Override
    public String toString() {
      return "span " + Refusal.quote(label) + " at " + start + ".." + end;
    }
  }

  /**
   * One IOB2 label per token. An edge inside a token moves outward, and a token that two
   * neighbouring spans share goes to the first.
   */
  public static List<@Nullable String> toLabels(Text text, List<TextSpan> spans) {
    List<@Nullable String> labels =
        new ArrayList<>(Collections.nCopies(text.size(), SpanLabel.OUTSIDE_LABEL));
    int token = 0;
    for (Placed span : place(text.value(), spans)) {
      while (token < text.size() && text.end(token) <= span.start) {
        token++;
      }
      int first = token;
      for (; token < text.size() && text.start(token) < span.end; token++) {
        labels.set(token, (token == first ? "B-" : "I-") + span.label);
      }
      if (token == first && (token == 0 || text.end(token - 1) <= span.start)) {
        throw new Refusal(span + " covers no token");
      }
    }
    return labels;
  }

  /** The spans with their offsets in code points, checked and in order. */
  public static List<TextSpan> resolve(String text, List<TextSpan> spans) {
    return place(text, spans).stream()
        .map(span -> new TextSpan(span.start, span.end, span.label, null))
        .toList();
  }

  private static List<Placed> place(String text, List<TextSpan> spans) {
    Limits.check(
        spans.stream().filter(span -> span.start == null).count() * text.length(),
        Limits.SEARCHED_CHARS,
        "characters to search (the text's, times its spans without offsets)");
    int[] codePoints = text.codePoints().toArray();
    List<Placed> placed = new ArrayList<>();
    for (TextSpan span : spans) {
      placed.add(span.place(text, codePoints));
    }
    placed.sort(Comparator.comparingInt(Placed::start));
    for (int i = 1; i < placed.size(); i++) {
      if (placed.get(i).start < placed.get(i - 1).end) {
        throw new Refusal(placed.get(i) + " overlaps " + placed.get(i - 1));
      }
    }
    return placed;
  }

  private Placed place(String whole, int[] codePoints) {
    if (label.isBlank()) {
      throw new Refusal("a span has an empty label");
    }
    if (start == null && end == null && text != null) {
      return locate(whole, text);
    }
    if (start == null || end == null) {
      throw new Refusal(
          "span " + Refusal.quote(label) + " needs both start and end, or its text alone");
    }
    Placed span = new Placed(start, end, label);
    if (start >= end) {
      throw new Refusal(span + " does not end after its start");
    }
    if (start < 0 || end > codePoints.length) {
      throw new Refusal(
          span + " is outside the text, which has " + codePoints.length + " code points");
    }
    String covered = new String(codePoints, start, end - start);
    if (text != null && !text.equals(covered)) {
      throw new Refusal(
          span
              + " covers "
              + Refusal.quote(covered)
              + ", not "
              + Refusal.quote(text)
              + "; offsets count code points");
    }
    return span;
  }

  private Placed locate(String whole, String part) {
    int at = SubstringSearch.indexOf(whole, part, 0);
    if (at < 0 || part.isEmpty()) {
      throw new Refusal("span text " + Refusal.quote(part) + " does not occur in the text");
    }
    if (SubstringSearch.indexOf(whole, part, at + 1) >= 0) {
      throw new Refusal(
          "span text " + Refusal.quote(part) + " occurs more than once; give start and end");
    }
    int first = whole.codePointCount(0, at);
    return new Placed(first, first + part.codePointCount(0, part.length()), label);
  }
}
