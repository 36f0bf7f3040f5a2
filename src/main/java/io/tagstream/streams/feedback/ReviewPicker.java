package io.tagstream.streams.feedback;

import io.tagstream.model.settings.Setting;

/**
 * Decides, as each of a model's predictions comes, whether it is worth labelling: it must rank
 * among the least certain share of the recent ones. The budget is a bucket that refills in an hour.
 * The share narrows as the bucket empties, so that heavy traffic spends it on the least certain and
 * not on the first to come.
 */
public final class ReviewPicker {
  public static final Setting SHARE = Setting.number("review-share", "0.37", "0", "1");
  public static final Setting BUDGET = Setting.integer("review-per-hour", 10_000, 0, 1_000_000_000);

  private static final int WINDOW = 500;
  private static final double HOUR_MS = 3_600_000;

  private final double share;
  private final long budget;
  private final float[] recent = new float[WINDOW];
  private long seen;
  private double spent;
  private long time;

  public ReviewPicker(double share, long budget) {
    this.share = share;
    this.budget = budget;
  }

  public boolean picks(double confidence, long nowMs) {
    spent = Math.max(0, spent - Math.max(0, nowMs - time) * (budget / HOUR_MS));
    time = nowMs;
    int rank = rank((float) confidence);
    recent[(int) (seen++ % WINDOW)] = (float) confidence;
    double left = budget - spent;
    boolean picked = left >= 1 && rank < share * left / budget * Math.min(seen, WINDOW);
    spent += picked ? 1 : 0;
    return picked;
  }

  /** Ties count against it, so that one repeated query cannot take more than the share. */
  private int rank(float confidence) {
    int rank = 0;
    for (int i = (int) Math.min(seen, WINDOW) - 1; i >= 0; i--) {
      rank += recent[i] <= confidence ? 1 : 0;
    }
    return rank;
  }

  /** The part of the budget that has yet to come back. */
  double spent() {
    return spent;
  }

  void restore(double spentThen, long thenMs) {
    spent = Math.min(spentThen, budget);
    time = thenMs;
  }
}
