package io.tagstream.inference;

import io.tagstream.kernels.Kernels;
import io.tagstream.kernels.Scratch;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Labellings whose score is a sum over items and links. With hidden states each label stands for
 * several in a row, and what the rest of this package calls a label is one such state.
 */
abstract class Lattice implements Labellings {
  final int size;
  final int labels;
  final int hidden;
  final int stride;

  /** A padded row of scores for each item. */
  final float[] nodes;

  final Scratch scratch;

  Lattice(int size, int labels, int hidden, float[] nodes, Scratch scratch) {
    this.size = size;
    this.labels = labels;
    this.hidden = hidden;
    this.stride = Kernels.pad(labels);
    this.nodes = nodes;
    this.scratch = scratch;
  }

  /** The item at which a link starts. */
  abstract int from(int link);

  abstract int to(int link);

  /**
   * For each item and label, the best score of any labelling with it, up to a constant per item.
   */
  abstract float[] maxMarginals();

  /** The same links over other scores of the items. */
  abstract Lattice withNodes(float[] others);

  /** The allowed labelling with the highest sum of these gains. */
  abstract int[] bestBy(float[] gains);

  @Override
  public int size() {
    return size;
  }

  @Override
  public List<int[]> best(int count) {
    return new Ranking(this).first(count);
  }

  @Override
  public Expectation certainly(int[] path) {
    return new Expectation() {
      @Override
      public void addLabels(int item, float sign, float cutoff, Tally tally) {
        tally.add(path[item], sign);
      }

      @Override
      public void addPairs(int link, float sign, float cutoff, IntFunction<Tally> byPrevious) {
        byPrevious.apply(path[from(link)]).add(path[to(link)], sign);
      }
    };
  }

  @Override
  public Labellings plus(IntFunction<float[]> rows, float factor) {
    float[] sum = copyNodes();
    for (int item = 0; item < size; item++) {
      Kernels.add(sum, item * stride, rows.apply(item), 0, factor, labels);
    }
    return withNodes(sum);
  }

  float node(int item, int label) {
    return nodes[item * stride + label];
  }

  float[] copyNodes() {
    return scratch.copy(nodes, size * stride);
  }

  float[] nodesTimes(float factor) {
    float[] scaled = copyNodes();
    Kernels.scale(scaled, 0, factor, size * stride);
    return scaled;
  }

  /** The first label with the highest value in a row. */
  int greatest(float[] rows, int at) {
    int best = 0;
    for (int label = 1; label < labels; label++) {
      best = rows[at + label] > rows[at + best] ? label : best;
    }
    return best;
  }
}
