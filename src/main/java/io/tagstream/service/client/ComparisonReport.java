package io.tagstream.service.client;

import io.tagstream.avro.internal.Comparison;
import io.tagstream.eval.PairedF1;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A challenger's scores beside those of the model that it follows.
 *
 * @param isFollowing whether it still receives the model's examples
 */
public record ComparisonReport(String challenger, Comparison comparison, boolean isFollowing) {

  public PairedF1 total() {
    return new PairedF1(comparison.getTotal());
  }

  public SortedMap<String, PairedF1> byLabel() {
    SortedMap<String, PairedF1> labels = new TreeMap<>();
    comparison.getLabels().forEach((label, sums) -> labels.put(label, new PairedF1(sums)));
    return labels;
  }

  /** What the interval says of the challenger: better, worse or undecided. */
  public String verdict() {
    List<Double> interval = total().interval();
    if (interval.get(0) > 0) {
      return "better";
    }
    return interval.get(1) < 0 ? "worse" : "undecided";
  }

  /** For printing as JSON. */
  public Map<String, Object> fields() {
    Map<String, Object> labels = new TreeMap<>();
    byLabel().forEach((label, scores) -> labels.put(label, fields(scores)));
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("model", comparison.getModel());
    fields.put("challenger", challenger);
    fields.put("following", isFollowing);
    fields.put("examples", comparison.getExamples());
    fields.putAll(fields(total()));
    fields.put("verdict", verdict());
    fields.put("labels", labels);
    fields.put("disagreements", comparison.getDisagreements());
    return fields;
  }

  private static Map<String, Object> fields(PairedF1 scores) {
    return new TreeMap<>(
        Map.of(
            "modelF1",
            scores.first(),
            "challengerF1",
            scores.second(),
            "difference",
            scores.difference(),
            "interval",
            scores.interval()));
  }
}
