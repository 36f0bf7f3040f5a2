package io.tagstream.eval;

import io.tagstream.data.Example;
import java.util.Locale;

/** What masking would leak and hide at each of some thresholds. */
public final class ThresholdTable {
  private static final double[] THRESHOLDS = {0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.8};

  private final Masking masks = new Masking(THRESHOLDS.length);

  /** Takes the probability that each item is in a span. */
  public void add(Example gold, double[] inSpan) {
    masks.addMasks(gold, item -> thresholdsReached(inSpan[item]));
  }

  private static int thresholdsReached(double probability) {
    int reached = 0;
    for (double threshold : THRESHOLDS) {
      reached += probability >= threshold ? 1 : 0;
    }
    return reached;
  }

  /** In percent; empty if there were no spans. */
  public String text() {
    if (!masks.hasSpans()) {
      return "";
    }
    StringBuilder table = new StringBuilder("\nthreshold  leaked  precision  hidden\n");
    for (int mask = 1; mask <= THRESHOLDS.length; mask++) {
      table.append(
          String.format(
              Locale.ROOT,
              "%9s  %6.2f  %9.2f  %6.2f\n",
              THRESHOLDS[mask - 1],
              100 * masks.leaked(mask),
              100 * masks.precision(mask),
              100 * masks.hidden(mask)));
    }
    return table
        + "leaked counts spans; precision and hidden count the letters and digits that a mask would hide\n";
  }
}
