package io.tagstream.math;

import java.util.Arrays;

/** Sums amounts by label, in time proportional to the labels that are used. */
public final class SparseAccumulator {
  private final float[] sums;
  private final boolean[] listed;
  private final int[] named;
  private int count;

  public SparseAccumulator(int labels) {
    sums = new float[labels];
    listed = new boolean[labels];
    named = new int[labels];
  }

  public void add(int label, float amount) {
    if (!listed[label]) {
      listed[label] = true;
      named[count++] = label;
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
    boolean matters = false;
    for (int i = 0; i < count; i++) {
      int label = named[i];
      listed[label] = false;
      matters |= Math.abs(sums[label]) > tolerance;
      if (sums[label] != 0) {
        named[kept++] = label;
      }
    }
    count = 0;
    SparseVector deltas =
        matters ? new SparseVector(Arrays.copyOf(named, kept), new float[kept]) : SparseVector.NONE;
    for (int i = 0; i < kept; i++) {
      if (matters) {
        deltas.amounts()[i] = sums[named[i]];
      }
      sums[named[i]] = 0;
    }
    return deltas;
  }
}
