package io.tagstream.inference;

import io.tagstream.math.Scratch;
import io.tagstream.math.SparseAccumulator;
import io.tagstream.math.VectorMath;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Labellings whose score is a sum over items and links. With hidden states each label stands for
 * several in a row, and what the rest of this package calls a label is one such state.
 */
public abstract class PairwiseLabellings implements Labellings {
  public final int size;
  public final int labels;
  public final int hidden;
  public final int stride;

  /** A padded row of scores for each item. */
  public final float[] nodes;

  public final Scratch scratch;

  public PairwiseLabellings(int size, int labels, int hidden, float[] nodes, Scratch scratch) {
    this.size = size;
    this.labels = labels;
    this.hidden = hidden;
    this.stride = VectorMath.pad(labels);
    this.nodes = nodes;
    this.scratch = scratch;
  }

  /** The item at which a link starts. */
  public abstract int from(int link);

  public abstract int to(int link);

  /**
   * For each item and label, the best score of any labelling with it, up to a constant per item.
   */
  public abstract float[] maxMarginals();

  /** The same links over other scores of the items. */
  public abstract PairwiseLabellings withNodes(float[] others);

  /** The allowed labelling with the highest sum of these utilities, one per item and label. */
  public abstract int[] bestBy(float[] utilities);

  @Override
  public int size() {
    return size;
  }

  @Override
  public List<int[]> best(int count) {
    return new MaxMarginalNBest(this).first(count);
  }

  @Override
  public Expectation pointMass(int[] path) {
    return new Expectation() {
      @Override
      public void addLabels(int item, float sign, float cutoff, SparseAccumulator accumulator) {
        accumulator.add(path[item], sign);
      }

      @Override
      public int certainLabel(int item) {
        return path[item];
      }

      @Override
      public void addPairs(
          int link, float sign, float cutoff, IntFunction<SparseAccumulator> byPrevious) {
        byPrevious.apply(path[from(link)]).add(path[to(link)], sign);
      }
    };
  }

  @Override
  public Labellings plus(IntFunction<float[]> rows, float factor) {
    float[] sum = copyNodes();
    for (int item = 0; item < size; item++) {
      VectorMath.add(sum, item * stride, rows.apply(item), 0, factor, labels);
    }
    return withNodes(sum);
  }

  public float node(int item, int label) {
    return nodes[item * stride + label];
  }

  public float[] copyNodes() {
    return scratch.copy(nodes, size * stride);
  }

  public float[] nodesTimes(float factor) {
    float[] scaled = copyNodes();
    VectorMath.scale(scaled, 0, factor, size * stride);
    return scaled;
  }

  /** The first label with the highest value in a row. */
  public int argmax(float[] rows, int at) {
    int best = 0;
    for (int label = 1; label < labels; label++) {
      best = rows[at + label] > rows[at + best] ? label : best;
    }
    return best;
  }
}
