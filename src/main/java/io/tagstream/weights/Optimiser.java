package io.tagstream.weights;

import io.tagstream.math.AdaGradStep;
import io.tagstream.math.Pages;
import io.tagstream.math.VectorMath;

/**
 * Turns a gradient into a change of one weight, by a plain step or by AdaGrad.
 *
 * <p>With a penalty it is FTRL-Proximal (McMahan, 2011), which minimises mean loss plus {@code l1 *
 * |w| + l2 * w^2 / 2}. That gives exact zeros, and a rare feature's penalty is settled in closed
 * form whenever it is next updated.
 */
public record Optimiser(boolean adaptive, float step, float l1, float l2) {
  private static final float EPSILON = 0.1f;

  /** Planes in a row that this optimiser works on. */
  int planes() {
    return Row.STATE + (adaptive ? 1 : 0) + (isPenalised() ? 1 : 0);
  }

  private boolean isPenalised() {
    return l1 > 0 || l2 > 0;
  }

  /**
   * Updates the optimiser's state for one cell and returns the new weight.
   *
   * @param at the index of the cell's weight; its other planes follow at every {@code capacity}
   * @param delta the direction of improvement: the negative gradient
   * @param time the number of this step, from 1
   */
  float next(float[] row, int at, int capacity, float delta, long time) {
    int state = at + Row.STATE * capacity;
    float root = 1;
    float squares = 0;
    if (adaptive) {
      squares = row[state];
      row[state] = squares + delta * delta;
      root = (float) Math.sqrt(row[state] + EPSILON);
      state += capacity;
    }
    if (!isPenalised()) {
      return row[at] + step * delta / root;
    }
    float rootBefore = adaptive ? (float) Math.sqrt(squares + EPSILON) : 1;
    row[state] += delta + (root - rootBefore) / step * row[at];
    float excess = Math.abs(row[state]) - time * l1;
    return excess <= 0 ? 0 : Math.copySign(excess, row[state]) / (root / step + time * l2);
  }

  /**
   * With a share of the step, if its state allows that: under a penalty it is in units of the step.
   */
  public Optimiser slowed(float share) {
    return adaptive && !isPenalised() ? new Optimiser(true, step * share, 0, 0) : this;
  }

  /** Whether {@link #nextForAll} can be used. */
  boolean stepsWholeRows() {
    return adaptive && !isPenalised();
  }

  /**
   * The same as {@link #next} for every cell of a dense row, whose distances it decays and moves
   * too.
   */
  void nextForAll(float[] table, int row, float decay, float[] deltas, int start, float factor) {
    VectorMath.adagrad(
        table,
        Pages.offset(row),
        deltas,
        start,
        Row.capacity(table, row),
        new AdaGradStep(factor, step, EPSILON, decay));
  }

  /** The step size for a correction: smaller for a cell with larger accumulated gradients. */
  float correctionRate(float[] row, int at, int capacity) {
    return adaptive ? step / (row[at + Row.STATE * capacity] + EPSILON) : step;
  }

  /** Sets a cell's state so that further steps start from the weight that it holds. */
  void restartFromWeight(float[] row, int at, int capacity, long time) {
    if (isPenalised()) {
      int state = at + Row.STATE * capacity;
      float root = adaptive ? (float) Math.sqrt(row[state] + EPSILON) : 1;
      row[adaptive ? state + capacity : state] =
          row[at] * (root / step + time * l2) + Math.signum(row[at]) * time * l1;
    }
  }
}
