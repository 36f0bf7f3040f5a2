package io.tagstream.inference;

import java.util.function.IntFunction;

/** How often each label and each pair of neighbouring labels is used, on average. */
public interface Expectation {
  /** Uses nothing. */
  Expectation NOTHING =
      new Expectation() {
        @Override
        public void addLabels(int item, float sign, float cutoff, Tally tally) {}

        @Override
        public void addPairs(int item, float sign, float cutoff, IntFunction<Tally> byPrevious) {}
      };

  /** Adds {@code sign} times each label's probability at an item, where that exceeds the cutoff. */
  void addLabels(int item, float sign, float cutoff, Tally tally);

  /** The same for the pairs that end at an item after the first. */
  void addPairs(int item, float sign, float cutoff, IntFunction<Tally> byPrevious);

  /** One labelling, with certainty. */
  static Expectation of(int[] labels) {
    return new Expectation() {
      @Override
      public void addLabels(int item, float sign, float cutoff, Tally tally) {
        tally.add(labels[item], sign);
      }

      @Override
      public void addPairs(int item, float sign, float cutoff, IntFunction<Tally> byPrevious) {
        byPrevious.apply(labels[item - 1]).add(labels[item], sign);
      }
    };
  }
}
