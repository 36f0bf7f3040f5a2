package io.tagstream.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.avro.MetricRecord;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LearningCurveTest {
  private static MetricRecord window(String kind, long examples, int size, long correct) {
    MetricRecord metric = new MetricRecord();
    metric.setKind(kind);
    metric.setExamples(examples);
    metric.setWindow(size);
    metric.setGold(size);
    metric.setFound(size);
    metric.setCorrect(correct);
    return metric;
  }

  @Test
  void aRollbackIsMarkedAndTheCurveGoesOn() {
    LearningCurve curve = new LearningCurve();
    curve.add(window("score", 100, 100, 50));
    curve.add(window("rollback", 20, 0, 0));
    MetricRecord next = window("score", 30, 10, 5);

    assertThat(curve.isFromNewModel(next)).isFalse();
    curve.add(next);

    assertThat(curve.describe().get("points"))
        .isEqualTo(List.of(List.of(100.0, 0.5), List.of(110.0, 0.5)));
    assertThat(curve.describe().get("marks").toString()).contains("seen=100", "kind=rollback");
    assertThat(curve.isFromNewModel(window("score", 1, 1, 0))).isTrue();
  }

  @Test
  void aLongCurveKeepsItsEndsInFewPoints() {
    LearningCurve curve = new LearningCurve();
    IntStream.rangeClosed(1, 10_000)
        .forEach(examples -> curve.add(window("score", examples, 1, 1)));

    assertThat(List.<Object>copyOf((List<?>) curve.describe().get("points")))
        .hasSizeBetween(100, 300)
        .startsWith(List.of(1.0, 1.0))
        .endsWith(List.of(10_000.0, 1.0));
  }
}
