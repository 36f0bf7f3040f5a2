package io.tagstream.math;

import java.util.Arrays;

/** Sums amounts by label, in time proportional to the labels that are used. */
public final class SparseAccumulator {
  private final float[] sums;
  private final boolean[] isActive;
  private final int[] activeLabels;
  private int count;

  public SparseAccumulator(int labels) {
    sums = new float[labels];
    isActive = new boolean[labels];
    activeLabels = new int[labels];
  }

  public void add(int label, float amount) {
    if (!isActive[label]) {
      isActive[label] = true;
      activeLabels[count++] = label;
    }
    sums[label] += amount;
  }

  public void add(SparseVector deltas, float factor) {
    for (int i = 0; i < deltas.size(); i++) {
      add(deltas.labels()[i], deltas.amounts()[i] * factor);
    }
  }

  public boolean isEmpty() {
    return count == 0;
  }

  /** Empties the accumulator, and returns its non-zero sums unless none exceeds the tolerance. */
  public SparseVector drain(float tolerance) {
    int kept = 0;
    boolean exceedsTolerance = false;
    for (int i = 0; i < count; i++) {
      int label = activeLabels[i];
      isActive[label] = false;
      exceedsTolerance |= Math.abs(sums[label]) > tolerance;
      if (sums[label] != 0) {
        activeLabels[kept++] = label;
      }
    }
    count = 0;
    SparseVector deltas =
        exceedsTolerance
            ? new SparseVector(Arrays.copyOf(activeLabels, kept), new float[kept])
            : SparseVector.NONE;
    for (int i = 0; i < kept; i++) {
      if (exceedsTolerance) {
        deltas.amounts()[i] = sums[activeLabels[i]];
      }
      sums[activeLabels[i]] = 0;
    }
    return deltas;
  }
}
