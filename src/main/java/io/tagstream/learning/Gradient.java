package io.tagstream.learning;

import io.tagstream.data.Hashing;
import io.tagstream.math.SparseVector;
import java.util.HashMap;
import java.util.Map;

/** A direction in weight space, as gains for some rows. A row may come more than once. */
public interface Gradient {
  Gradient ZERO = (factor, sink) -> {};

  /** Receives a row's key, and gains to be multiplied by a factor. */
  interface Sink {
    void accept(long key, float factor, SparseVector gains);
  }

  /** Hands over the direction times a factor. */
  void forEach(float factor, Sink sink);

  default double squaredLength() {
    Map<Long, Double> sums = new HashMap<>();
    double[] total = {0};
    forEach(
        1,
        (key, factor, gains) -> {
          for (int i = 0; i < gains.size(); i++) {
            double amount = (double) factor * gains.amounts()[i];
            double sum = sums.merge(Hashing.mix(key, gains.labels()[i]), amount, Double::sum);
            total[0] += sum * sum - (sum - amount) * (sum - amount);
          }
        });
    return total[0];
  }
}
