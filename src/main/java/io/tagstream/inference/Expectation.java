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

  /** The same for one of the {@link Links}, by the label at its start. */
  void addPairs(int link, float sign, float cutoff, IntFunction<SparseAccumulator> byPrevious);
}
