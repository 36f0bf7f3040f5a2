package io.tagstream.eval;

import java.util.Arrays;
import java.util.List;

/**
 * The difference between two models' F1 on the same examples. Its interval is by the delta method,
 * with each example as one observation, so it needs only sums, which can be stored.
 */
public final class PairedF1 {
  /**
   * For each model, twice the correct and then the gold plus the found: F1's numerator and
   * denominator.
   */
  private static final int COUNTS = 4;

  /** The normal quantile for 95%. */
  private static final double Z = 1.96;

  /** The sum of each count, and then of the product of each two. */
  private final double[] sums;

  public PairedF1() {
    this.sums = new double[COUNTS + COUNTS * COUNTS];
  }

  /** From {@link #sums()}. */
  public PairedF1(List<Double> stored) {
    this.sums = stored.stream().mapToDouble(Double::doubleValue).toArray();
  }

  public List<Double> sums() {
    return Arrays.stream(sums).boxed().toList();
  }

  /** Adds one example. */
  public void add(Counts first, Counts second) {
    double[] counts = {
      2.0 * first.correct(),
      first.gold() + first.found(),
      2.0 * second.correct(),
      second.gold() + second.found()
    };
    for (int i = 0; i < COUNTS; i++) {
      sums[i] += counts[i];
      for (int j = 0; j < COUNTS; j++) {
        sums[COUNTS + i * COUNTS + j] += counts[i] * counts[j];
      }
    }
  }

  public double first() {
    return sums[0] / Math.max(1, sums[1]);
  }

  public double second() {
    return sums[2] / Math.max(1, sums[3]);
  }

  /** The second's F1 less the first's. */
  public double difference() {
    return second() - first();
  }

  /** The ends of an interval that holds the true difference 95 times in 100. */
  public List<Double> interval() {
    double firstTotal = Math.max(1, sums[1]);
    double secondTotal = Math.max(1, sums[3]);
    double[] gradient = {
      -1 / firstTotal, first() / firstTotal, 1 / secondTotal, -second() / secondTotal
    };
    // As if each had once been right where the other was not, so that few examples prove nothing.
    double variance = 4 / (firstTotal * firstTotal) + 4 / (secondTotal * secondTotal);
    for (int i = 0; i < COUNTS; i++) {
      for (int j = 0; j < COUNTS; j++) {
        variance += gradient[i] * gradient[j] * sums[COUNTS + i * COUNTS + j];
      }
    }
    double margin = Z * Math.sqrt(variance);
    return List.of(Math.max(-1, difference() - margin), Math.min(1, difference() + margin));
  }
}
