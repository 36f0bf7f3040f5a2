package io.tagstream.inference;

import java.util.List;
import java.util.function.IntFunction;

/** Every labelling of one input, scored. This is all that a learner knows of the structure. */
public interface Labellings {
  /** The number of items: the choices that make a labelling. In a tag set each tag is one. */
  int size();

  /** Which items are scored in pairs. */
  Links links();

  /** Whether what is inferred from these scores is exact. */
  boolean isExact();

  /** The distribution that puts all its mass on one labelling. */
  Expectation pointMass(int[] labels);

  /** The labelling with the highest score; ties go to the earlier label. */
  int[] best();

  /** Up to this many labellings, best first, which differ in more than their hidden states. */
  List<int[]> best(int count);

  /** Negative infinity for a labelling that is ruled out. */
  double score(int[] labels);

  /** The distribution in which a labelling's probability is proportional to e^score. */
  Posterior posterior();

  /** These scores plus {@code factor} times a padded row, one amount per label, at each item. */
  Labellings plus(IntFunction<float[]> rows, float factor);

  /** These scores times a positive factor. */
  Labellings times(float factor);
}
