package io.tagstream.inference;

import java.util.Random;

/** A probability distribution over the labellings of one input. */
public interface Posterior extends Expectation {
  /** The logarithm of the sum of e^score over all labellings. */
  double logPartition();

  double probability(int item, int label);

  /** The probability of two labels at the start and end of one of the {@link Links}. */
  double probability(int link, int previous, int label);

  /** The allowed labelling with the most correct items in expectation. */
  int[] decode();

  int[] sample(Random random);
}
