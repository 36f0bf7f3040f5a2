package io.tagstream.streams.review;

import io.tagstream.model.settings.Setting;

/**
 * Least-confidence sampling over a stream of one model's predictions. A prediction is picked if its
 * confidence is in the lowest share of the recent ones.
 *
 * <p>The budget is a token bucket that refills in an hour. The share shrinks as the bucket empties,
 * so that heavy traffic spends the budget on the least confident predictions and not on the
 * earliest.
 */
public final class UncertaintySampler {
  public static final Setting SHARE = Setting.number("review-share", "0.37", "0", "1");
  public static final Setting BUDGET = Setting.integer("review-per-hour", 10_000, 0, 1_000_000_000);

  public static final Setting BELOW = Setting.number("review-below", "1", "0", "1");

  private static final int WINDOW_SIZE = 500;
  private static final double HOUR_MS = 3_600_000;

  private final double share;
  private final long budget;
  private final double below;
  private final float[] recent = new float[WINDOW_SIZE];
  private long seen;
  private double spent;
  private long refilledAt;

  public UncertaintySampler(double share, long budget) {
    this(share, budget, 1);
  }

  /** Picks nothing whose confidence is above a bound. */
  public UncertaintySampler(double share, long budget, double below) {
    this.below = below;
    this.share = share;
    this.budget = budget;
  }

  public boolean picks(double confidence, long nowMs) {
    refill(nowMs);
    int rank = rank((float) confidence);
    recent[(int) (seen++ % WINDOW_SIZE)] = (float) confidence;
    double left = budget - spent;
    boolean picked =
        left >= 1
            && (below == 1 || confidence < below)
            && rank < share * left / budget * Math.min(seen, WINDOW_SIZE);
    spent += picked ? 1 : 0;
    return picked;
  }

  /** Picks a prediction whatever its confidence, if the budget allows. */
  public boolean spends(long nowMs) {
    refill(nowMs);
    boolean picked = budget - spent >= 1;
    spent += picked ? 1 : 0;
    return picked;
  }

  private void refill(long nowMs) {
    spent = Math.max(0, spent - Math.max(0, nowMs - refilledAt) * (budget / HOUR_MS));
    refilledAt = nowMs;
  }

  /**
   * How many recent confidences are at most this one. Ties count, so that one repeated query cannot
   * take more than the share.
   */
  private int rank(float confidence) {
    int rank = 0;
    for (int i = (int) Math.min(seen, WINDOW_SIZE) - 1; i >= 0; i--) {
      rank += recent[i] <= confidence ? 1 : 0;
    }
    return rank;
  }

  /** The part of the budget that has not been refilled yet. */
  public double spent() {
    return spent;
  }

  public void restore(double storedSpent, long storedAtMs) {
    spent = Math.min(storedSpent, budget);
    refilledAt = storedAtMs;
  }
}
