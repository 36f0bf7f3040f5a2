package io.tagstream.inference;

import io.tagstream.math.SparseAccumulator;
import java.util.function.IntFunction;

/** How often each label and each pair of neighbouring labels is used, on average. */
public interface Expectation {
  /** Expects no label and no pair. */
  Expectation NOTHING =
      new Expectation() {
        @Override
        public void addLabels(int item, float sign, float cutoff, SparseAccumulator accumulator) {}

        @Override
        public void addPairs(
            int link, float sign, float cutoff, IntFunction<SparseAccumulator> byPrevious) {}
      };

  /** Adds {@code sign} times each label's probability at an item, where that exceeds the cutoff. */
  void addLabels(int item, float sign, float cutoff, SparseAccumulator accumulator);

  /** The label that has all of an item's mass, or -1 if this is no single labelling. */
  default int certainLabel(int item) {
    return -1;
  }

  /** Whether an item's other labels are known to have less than this mass together. */
  default boolean isNearlySure(int item, int label, float mass) {
    return certainLabel(item) == label;
  }

  /** The same as {@link #addLabels} for one of the {@link Links}, by the label at its start. */
  void addPairs(int link, float sign, float cutoff, IntFunction<SparseAccumulator> byPrevious);
}
