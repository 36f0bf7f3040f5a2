package io.tagstream.weights;

/**
 * How the served average follows the weights: at step t it moves {@code 1 / h(t)} of the way. The
 * distance between the two therefore shrinks by a known factor while a row is not updated, so the
 * average can be computed lazily.
 */
public interface Averaging {
  /** The last weights, unaveraged. */
  Averaging NONE = (from, to) -> 0;

  /** The mean over all steps: {@code h(t) = t}. */
  Averaging UNIFORM = (from, to) -> from == to ? 1 : (float) ((double) from / to);

  /** The factor by which that distance shrinks between two step counts; 0 once it is negligible. */
  float decay(long from, long to);

  /** An exponential average: {@code h(t) = min(horizon, (t + 3) / 4)}. */
  static Averaging recent(int horizon) {
    return RecentAveraging.of(horizon);
  }
}
