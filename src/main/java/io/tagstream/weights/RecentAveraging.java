package io.tagstream.weights;

/** An exponential average whose horizon grows with the first steps. */
final class RecentAveraging implements Averaging {
  /** After this many horizons a distance is under 1/2,900 of what it was, and counts as gone. */
  private static final int SETTLING_HORIZONS = 8;

  private final float[] powers;
  private final long warmUp;

  RecentAveraging(int horizon) {
    warmUp = 4L * horizon - 3;
    powers = new float[SETTLING_HORIZONS * horizon];
    double power = 1;
    for (int age = 0; age < powers.length; age++) {
      powers[age] = (float) power;
      power *= 1 - 1.0 / horizon;
    }
  }

  @Override
  public float decay(long from, long to) {
    if (to - from >= powers.length) {
      return 0;
    }
    if (from >= warmUp || from == to) {
      return powers[(int) (to - from)];
    }
    // While warming up each step keeps (t - 1) / (t + 3), and the product telescopes.
    long end = Math.min(to, warmUp);
    return (float) (rising(from) / rising(end)) * powers[(int) (to - end)];
  }

  private static double rising(double t) {
    return t * (t + 1) * (t + 2) * (t + 3);
  }
}
