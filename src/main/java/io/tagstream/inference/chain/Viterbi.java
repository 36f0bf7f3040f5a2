package io.tagstream.inference.chain;

import io.tagstream.math.VectorMath;

/**
 * The best path's score up to each label of each item. It keeps no back-pointers: finding the few
 * that the best path needs again is cheaper than storing them all.
 */
final class Viterbi {
  /** Scores are brought back to zero this often, so that long sequences keep their precision. */
  private static final int RECENTRE_EVERY = 32;

  private final Chain chain;
  private final float[] prefixes;
  private final float[] shifts;

  Viterbi(Chain chain) {
    this.chain = chain;
    int labels = chain.labels;
    int stride = chain.stride;
    prefixes = chain.scratch.floats(chain.size * stride);
    shifts = new float[chain.size / RECENTRE_EVERY + 1];
    System.arraycopy(chain.nodes, 0, prefixes, 0, stride);
    for (int item = 1; item < chain.size; item++) {
      int at = item * stride;
      chain.transitions.into(item).viterbiStep(prefixes, at);
      VectorMath.add(prefixes, at, chain.nodes, at, 1, labels);
      if (item % RECENTRE_EVERY == 0) {
        shifts[item / RECENTRE_EVERY] = recentre(at);
      }
    }
  }

  private float recentre(int at) {
    float max = VectorMath.max(prefixes, at, chain.labels);
    float shift = max == Float.NEGATIVE_INFINITY ? 0 : max;
    for (int label = 0; label < chain.labels; label++) {
      prefixes[at + label] -= shift;
    }
    return shift;
  }

  int[] best() {
    int[] path = new int[chain.size];
    int at = (chain.size - 1) * chain.stride;
    float best = VectorMath.max(prefixes, at, chain.labels);
    while (prefixes[at + path[chain.size - 1]] < best) {
      path[chain.size - 1]++;
    }
    backtrack(path, chain.size - 1);
    return path;
  }

  /** Each prefix's score with that of the best way on from it, up to a constant per item. */
  float[] maxMarginals() {
    int labels = chain.labels;
    float[] sums = chain.scratch.copy(prefixes, chain.size * chain.stride);
    float[] onward = new float[chain.stride];
    float[] ahead = new float[chain.stride];
    for (int item = chain.size - 1; item > 0; item--) {
      float shift = VectorMath.max(onward, 0, labels);
      for (int label = 0; label < labels; label++) {
        ahead[label] = onward[label] - shift + chain.node(item, label);
      }
      VectorMath.maxPlus(onward, 0, ahead, 0, chain.transitions.into(item).transposed(), labels);
      VectorMath.add(sums, (item - 1) * chain.stride, onward, 0, 1, labels);
    }
    return sums;
  }

  /** Fills the path before an item with the best way there. */
  void backtrack(int[] path, int from) {
    for (int item = from; item > 0; item--) {
      path[item - 1] = predecessor(item, path[item]);
    }
  }

  /**
   * Recomputes the forward sums until one equals the stored maximum. Common labels have low
   * numbers, so this ends early.
   */
  private int predecessor(int item, int label) {
    int stride = chain.stride;
    int before = (item - 1) * stride;
    float[] steps = chain.transitions.into(item).scores();
    float node = chain.node(item, label);
    float shift = item % RECENTRE_EVERY == 0 ? shifts[item / RECENTRE_EVERY] : 0;
    float kept = prefixes[item * stride + label];
    int previous = 0;
    while (steps[previous * stride + label] + prefixes[before + previous] + node - shift < kept) {
      previous++;
    }
    return previous;
  }

  /**
   * Up to a constant, the best score of joining the rest of the path by this label at this item.
   */
  float scoreThrough(int[] path, int item, int label) {
    float prefix = prefixes[item * chain.stride + label];
    return item == chain.size - 1
        ? prefix
        : prefix + chain.transitions.into(item + 1).score(label, path[item + 1]);
  }
}
