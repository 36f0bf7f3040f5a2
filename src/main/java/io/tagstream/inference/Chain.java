package io.tagstream.inference;

import io.tagstream.kernels.Scratch;
import java.util.List;

/** The labellings of a sequence of at least one item, scored by labels and neighbouring pairs. */
public final class Chain extends Lattice {
  final Transitions transitions;

  Chain(int size, int labels, int hidden, float[] nodes, Transitions transitions, Scratch scratch) {
    super(size, labels, hidden, nodes, scratch);
    this.transitions = transitions;
  }

  @Override
  public Links links() {
    return Links.chain(size);
  }

  @Override
  public boolean isExact() {
    return true;
  }

  @Override
  public int[] best() {
    return new Viterbi(this).best();
  }

  @Override
  public List<int[]> best(int count) {
    return hidden == 1 ? new NBest(this).first(count) : super.best(count);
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
  public Chain times(float factor) {
    return new Chain(
        size, labels, hidden, nodesTimes(factor), transitions.times(factor, scratch), scratch);
  }

  @Override
  int from(int link) {
    return link - 1;
  }

  @Override
  int to(int link) {
    return link;
  }

  @Override
  float[] maxMarginals() {
    return new Viterbi(this).maxMarginals();
  }

  @Override
  Chain withNodes(float[] others) {
    return new Chain(size, labels, hidden, others, transitions, scratch);
  }

  @Override
  int[] bestBy(float[] gains) {
    Transitions possible = transitions.map(Matrix::possibilities, scratch);
    return new Chain(size, labels, hidden, gains, possible, scratch).best();
  }
}
