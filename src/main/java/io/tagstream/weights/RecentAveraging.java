package io.tagstream.weights;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** An exponential average whose horizon grows with the first steps. */
final class RecentAveraging implements Averaging {
  /** After this many horizons a distance is under 1/2,900 of what it was, and counts as gone. */
  private static final int SETTLING_HORIZONS = 8;

  private static final Map<Integer, RecentAveraging> BY_HORIZON = new ConcurrentHashMap<>();

  /** By the number of steps: the decay at the full horizon. The last entry is zero. */
  private final float[] powers;

  /** By step: the further decay that the shorter early horizons cause. The last entry is one. */
  private final float[] warmUp;

  private RecentAveraging(int horizon) {
    double kept = 1 - 1.0 / horizon;
    powers = new float[SETTLING_HORIZONS * horizon + 1];
    double power = 1;
    for (int age = 0; age < powers.length - 1; age++) {
      powers[age] = (float) power;
      power *= kept;
    }
    warmUp = new float[4 * horizon - 2];
    double share = 1;
    for (int step = warmUp.length - 1; step >= 0; step--) {
      // Never quite zero, since it is divided by.
      warmUp[step] = (float) Math.max(share, 1e-30);
      share *= (step - 1.0) / (step + 3) / kept;
    }
  }

  static RecentAveraging of(int horizon) {
    return BY_HORIZON.computeIfAbsent(horizon, RecentAveraging::new);
  }

  @Override
  public float decay(long from, long to) {
    return entry(powers, to - from) * (entry(warmUp, from) / entry(warmUp, to));
  }

  /** The entry at an index, or the last one; without a branch, as rows come in no order of age. */
  private static float entry(float[] table, long index) {
    long beyond = index - (table.length - 1);
    return table[table.length - 1 + (int) (beyond & beyond >> 63)];
  }
}
