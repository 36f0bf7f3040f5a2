package io.tagstream.inference;

import io.tagstream.kernels.Kernels;
import io.tagstream.kernels.Scratch;
import java.util.List;
import java.util.function.IntFunction;

/** The labellings of a sequence of at least one item, scored by labels and neighbouring pairs. */
public final class Chain implements Labellings {
  final int size;
  final int labels;
  final int stride;
  final float[] nodes;
  final Transitions transitions;
  final Scratch scratch;

  Chain(int size, int labels, float[] nodes, Transitions transitions, Scratch scratch) {
    this.size = size;
    this.labels = labels;
    this.stride = Kernels.pad(labels);
    this.nodes = nodes;
    this.transitions = transitions;
    this.scratch = scratch;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public int[] best() {
    return new Viterbi(this).best();
  }

  @Override
  public List<int[]> best(int count) {
    return new NBest(this).first(count);
  }

  @Override
  public double score(int[] path) {
    double score = node(0, path[0]);
    for (int item = 1; item < size; item++) {
      score +=
          (double) node(item, path[item])
              + transitions.into(item).score(path[item - 1], path[item]);
    }
    return score;
  }

  @Override
  public Posterior posterior() {
    ChainPosterior fast = ScaledPosterior.of(this);
    return fast != null ? fast : new LogPosterior(this);
  }

  @Override
  public Chain plus(IntFunction<float[]> rows, float factor) {
    float[] sum = copyNodes();
    for (int item = 0; item < size; item++) {
      Kernels.add(sum, item * stride, rows.apply(item), 0, factor, labels);
    }
    return withNodes(sum);
  }

  @Override
  public Chain times(float factor) {
    float[] scaled = copyNodes();
    Kernels.scale(scaled, 0, factor, size * stride);
    return new Chain(size, labels, scaled, transitions.times(factor, scratch), scratch);
  }

  float node(int item, int label) {
    return nodes[item * stride + label];
  }

  float[] copyNodes() {
    return scratch.copy(nodes, size * stride);
  }

  Chain withNodes(float[] others) {
    return new Chain(size, labels, others, transitions, scratch);
  }
}
