package io.tagstream.learning;

import io.tagstream.data.Hashing;
import io.tagstream.math.SparseVector;
import java.util.HashMap;
import java.util.Map;

/**
 * A direction of improvement in weight space, as deltas for some rows. A row may come more than
 * once.
 */
public interface Gradient {
  Gradient ZERO = (factor, sink) -> {};

  /** Receives a row's key, and deltas to be multiplied by a factor. It must not keep them. */
  interface Sink {
    void accept(long key, float factor, SparseVector deltas);

    /** The same for a padded row of deltas, with one for each label. Some may be zero. */
    default void acceptDense(long key, float factor, float[] deltas, int start, int labels) {
      accept(key, factor, SparseVector.ofRow(deltas, start, labels));
    }
  }

  /** Passes each row of the direction, times a factor, to the sink. */
  void forEach(float factor, Sink sink);

  default double squaredLength() {
    Map<Long, Double> sums = new HashMap<>();
    double[] total = {0};
    forEach(
        1,
        (key, factor, deltas) -> {
          for (int i = 0; i < deltas.size(); i++) {
            double amount = (double) factor * deltas.amounts()[i];
            double sum = sums.merge(Hashing.mix(key, deltas.labels()[i]), amount, Double::sum);
            total[0] += sum * sum - (sum - amount) * (sum - amount);
          }
        });
    return total[0];
  }
}
