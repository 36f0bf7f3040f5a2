package io.tagstream.data;

import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A model's labels, numbered in the order found. Immutable. */
public final class Labels {
  private final List<String> names;
  private final Map<String, Integer> numbers = new HashMap<>();
  private final List<SpanLabel> spanLabels;
  private final int[][] ofSameType;

  public Labels(List<String> names) {
    Limits.check(names.size(), Limits.LABELS, "labels in the model");
    this.names = List.copyOf(names);
    names.forEach(name -> numbers.put(name, numbers.size()));
    boolean spans = SpanLabel.markSpans(names);
    this.spanLabels =
        names.stream().map(name -> spans ? SpanLabel.of(name) : SpanLabel.OUTSIDE).toList();
    Map<String, int[]> byType = new HashMap<>();
    for (int number = 0; number < spanLabels.size(); number++) {
      int[] others = byType.getOrDefault(spanLabels.get(number).type(), new int[0]);
      int[] all = Arrays.copyOf(others, others.length + 1);
      all[others.length] = number;
      byType.put(spanLabels.get(number).type(), all);
    }
    this.ofSameType =
        spanLabels.stream().map(spanLabel -> byType.get(spanLabel.type())).toArray(int[][]::new);
  }

  /** These labels followed by any new ones; the same object if there are none. */
  public Labels with(List<@Nullable String> found) {
    Set<String> added = new LinkedHashSet<>();
    for (String label : found) {
      if (label != null && !numbers.containsKey(label)) {
        added.add(label);
      }
    }
    return added.isEmpty()
        ? this
        : new Labels(Stream.concat(names.stream(), added.stream()).toList());
  }

  public int size() {
    return names.size();
  }

  /** The label's number, or -1 for null or a label not among these. */
  public int number(@Nullable String name) {
    return numbers.getOrDefault(name, -1);
  }

  public SpanLabel spanLabel(int number) {
    return spanLabels.get(number);
  }

  /** The labels of the same span type as this one, itself included. Not to be changed. */
  public int[] ofSameType(int number) {
    return ofSameType[number];
  }

  public String name(int number) {
    return names.get(number);
  }

  public List<String> names() {
    return names;
  }

  public List<String> names(int[] path) {
    String[] chosen = new String[path.length];
    for (int i = 0; i < path.length; i++) {
      chosen[i] = names.get(path[i]);
    }
    return Arrays.asList(chosen);
  }

  public List<Chunk> chunks(int[] path) {
    SpanLabel[] chosen = new SpanLabel[path.length];
    for (int i = 0; i < path.length; i++) {
      chosen[i] = spanLabels.get(path[i]);
    }
    return Chunk.of(Arrays.asList(chosen));
  }
}
