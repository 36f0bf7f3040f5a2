package io.tagstream.inference.chain;

import io.tagstream.inference.Marginals;
import java.util.Random;

/** A chain's distribution, however its marginals were computed. */
abstract class ChainPosterior extends Marginals {
  final Chain chain;

  ChainPosterior(Chain chain) {
    super(chain);
    this.chain = chain;
  }

  @Override
  public int[] sample(Random random) {
    int[] path = new int[chain.size];
    for (int item = 0; item < chain.size; item++) {
      double total = 0;
      for (int label = 0; label < chain.labels; label++) {
        double weight =
            item == 0 ? probability(0, label) : probability(item, path[item - 1], label);
        total += weight;
        if (weight > 0 && random.nextDouble() * total < weight) {
          path[item] = label;
        }
      }
    }
    return path;
  }
}
