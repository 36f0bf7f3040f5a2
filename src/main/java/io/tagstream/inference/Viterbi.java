package io.tagstream.inference;

import io.tagstream.kernels.Kernels;

/**
 * The best path's score up to each label of each item. It keeps no back-pointers: finding the few
 * that the best path needs again is cheaper than storing them all.
 */
final class Viterbi {
  /** Scores are brought back to zero this often, so that long sequences keep their precision. */
  private static final int RECENTRE_EVERY = 32;

  private final Chain chain;
  private final float[] prefixes;

  Viterbi(Chain chain) {
    this.chain = chain;
    int labels = chain.labels;
    int stride = chain.stride;
    prefixes = chain.scratch.floats(chain.size * stride);
    System.arraycopy(chain.nodes, 0, prefixes, 0, stride);
    for (int item = 1; item < chain.size; item++) {
      int at = item * stride;
      Kernels.maxPlus(
          prefixes, at, prefixes, at - stride, chain.transitions.into(item).scores(), labels);
      Kernels.add(prefixes, at, chain.nodes, at, 1, labels);
      if (item % RECENTRE_EVERY == 0) {
        recentre(at);
      }
    }
  }

  private void recentre(int at) {
    float max = Kernels.max(prefixes, at, chain.labels);
    for (int label = 0; label < chain.labels && max > Float.NEGATIVE_INFINITY; label++) {
      prefixes[at + label] -= max;
    }
  }

  int[] best() {
    int[] path = new int[chain.size];
    complete(path, chain.size);
    return path;
  }

  /** Fills the path before an item with the best way there. */
  void complete(int[] path, int from) {
    for (int item = from - 1; item >= 0; item--) {
      int best = 0;
      float bestScore = Float.NEGATIVE_INFINITY;
      for (int label = 0; label < chain.labels; label++) {
        float score = through(path, item, label);
        if (score > bestScore) {
          bestScore = score;
          best = label;
        }
      }
      path[item] = best;
    }
  }

  /**
   * Up to a constant, the best score of joining the rest of the path by this label at this item.
   */
  float through(int[] path, int item, int label) {
    float prefix = prefixes[item * chain.stride + label];
    return item == chain.size - 1
        ? prefix
        : prefix + chain.transitions.into(item + 1).score(label, path[item + 1]);
  }
}
