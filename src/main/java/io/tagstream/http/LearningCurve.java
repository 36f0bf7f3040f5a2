package io.tagstream.http;

import static java.util.Objects.requireNonNullElse;

import io.tagstream.avro.Confusion;
import io.tagstream.avro.LabelCounts;
import io.tagstream.avro.MetricRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One model's learning curve, label scores and confusions, built from the metrics topic in bounded
 * memory.
 */
final class LearningCurve {
  private static final int MAX_POINTS = 300;
  private static final int MAX_MARKS = 50;
  private static final int MAX_ROWS = 200;
  private static final int SHOWN_CONFUSIONS = 10;

  /**
   * The time constants, in examples, of the exponential decay of the curve and of the scores by
   * label.
   */
  private static final double CURVE_DECAY_EXAMPLES = 200;

  private static final double LABEL_DECAY_EXAMPLES = 1_000;

  private final List<double[]> points = new ArrayList<>();
  private final Deque<Map<String, Object>> marks = new ArrayDeque<>();
  private final Map<String, double[]> labels = new HashMap<>();
  private final Map<List<String>, double[]> confusions = new HashMap<>();

  /** Unlike the model's own count, this does not go back with a rollback. */
  private long seen = -1;

  private long examples;
  private double f1Numerator;
  private double f1Denominator;

  /** Whether the metric is from a new model of the same name, which needs a new curve. */
  boolean isFromNewModel(MetricRecord metric) {
    return metric.getKind().equals("score") && metric.getExamples() < examples;
  }

  void add(MetricRecord metric) {
    examples = metric.getExamples();
    seen = seen < 0 ? examples : seen + metric.getWindow();
    if (!metric.getKind().equals("score")) {
      marks.add(
          Map.of(
              "seen",
              seen,
              "kind",
              metric.getKind(),
              "message",
              String.valueOf(metric.getMessage()),
              "timestamp",
              metric.getTimestamp()));
      if (marks.size() > MAX_MARKS) {
        marks.removeFirst();
      }
      return;
    }
    double factor = Math.exp(-metric.getWindow() / Math.min(CURVE_DECAY_EXAMPLES, 1 + seen / 4.0));
    f1Numerator = f1Numerator * factor + 2 * metric.getCorrect();
    f1Denominator = f1Denominator * factor + metric.getGold() + metric.getFound();
    addPoint(new double[] {seen, f1Denominator == 0 ? 0 : f1Numerator / f1Denominator});

    decay(labels, metric.getWindow());
    decay(confusions, metric.getWindow());
    for (LabelCounts label : requireNonNullElse(metric.getLabels(), List.<LabelCounts>of())) {
      double[] sums = labels.computeIfAbsent(label.getLabel(), unused -> new double[3]);
      sums[0] += label.getGold();
      sums[1] += label.getFound();
      sums[2] += label.getCorrect();
    }
    for (Confusion pair : requireNonNullElse(metric.getConfusions(), List.<Confusion>of())) {
      confusions
              .computeIfAbsent(
                  List.of(pair.getGold(), pair.getPredicted()), unused -> new double[1])[0] +=
          pair.getCount();
    }
  }

  private void addPoint(double[] point) {
    points.add(point);
    if (points.size() > MAX_POINTS) {
      double step = 2 * (point[0] - points.get(0)[0]) / MAX_POINTS;
      Set<Long> taken = new HashSet<>();
      points.removeIf(old -> old != point && !taken.add((long) (old[0] / step)));
    }
  }

  private static <K> void decay(Map<K, double[]> rows, int window) {
    double factor = Math.exp(-window / LABEL_DECAY_EXAMPLES);
    rows.values().forEach(sums -> Arrays.setAll(sums, i -> sums[i] * factor));
    if (rows.size() > 2 * MAX_ROWS) {
      rows.keySet()
          .retainAll(largest(rows, MAX_ROWS).map(Map.Entry::getKey).collect(Collectors.toSet()));
    }
  }

  private static <K> Stream<Map.Entry<K, double[]>> largest(Map<K, double[]> rows, int count) {
    return rows.entrySet().stream()
        .sorted(Comparator.comparingDouble(row -> -row.getValue()[0]))
        .limit(count);
  }

  Map<String, Object> describe() {
    return Map.of(
        "seen", Math.max(0, seen),
        "points", points.stream().map(point -> List.of(point[0], point[1])).toList(),
        "marks", List.copyOf(marks),
        "labels",
            largest(labels, MAX_ROWS)
                .map(
                    row ->
                        Map.of(
                            "label",
                            row.getKey(),
                            "gold",
                            row.getValue()[0],
                            "found",
                            row.getValue()[1],
                            "correct",
                            row.getValue()[2]))
                .toList(),
        "confusions",
            largest(confusions, SHOWN_CONFUSIONS)
                .map(
                    row ->
                        Map.of(
                            "gold",
                            row.getKey().get(0),
                            "predicted",
                            row.getKey().get(1),
                            "count",
                            row.getValue()[0]))
                .toList());
  }
}
