package io.tagstream.eval;

import io.tagstream.data.Example;
import io.tagstream.data.SpanLabel;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** What masking would leak and hide at each of some thresholds. */
public final class ThresholdTable {
  private final SortedMap<Double, Masking> rows = new TreeMap<>();

  public ThresholdTable() {
    List.of(0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.8)
        .forEach(threshold -> rows.put(threshold, new Masking()));
  }

  /** Takes the probability of each label at each item. */
  public void add(Example gold, List<Map<String, Double>> marginals) {
    double[] inSpan =
        marginals.stream()
            .mapToDouble(
                item ->
                    item.entrySet().stream()
                        .filter(label -> !SpanLabel.of(label.getKey()).isOutside())
                        .mapToDouble(Map.Entry::getValue)
                        .sum())
            .toArray();
    rows.forEach((threshold, masking) -> masking.add(gold, item -> inSpan[item] >= threshold));
  }

  /** In percent; empty if there were no spans. */
  public String text() {
    if (rows.values().stream().noneMatch(Masking::hasSpans)) {
      return "";
    }
    StringBuilder table = new StringBuilder("\nthreshold  leaked  precision  hidden\n");
    rows.forEach(
        (threshold, masking) ->
            table.append(
                String.format(
                    Locale.ROOT,
                    "%9s  %6.2f  %9.2f  %6.2f\n",
                    threshold,
                    100 * masking.leaked(),
                    100 * masking.precision(),
                    100 * masking.hidden())));
    return table
        + "leaked counts spans; precision and hidden count the letters and digits that a mask would hide\n";
  }
}
