package io.tagstream.inference.chain;

import io.tagstream.features.Features;
import io.tagstream.inference.PairScores;
import io.tagstream.inference.Scorer;
import io.tagstream.math.Scratch;
import io.tagstream.math.VectorMath;
import io.tagstream.weights.Weights;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Scores chains. */
public final class ChainScorer implements Scorer {
  private final Weights weights;
  private final TransitionConstraints constraints;
  private final int labels;
  private final int stride;
  private final Scratch own;
  private @Nullable Transitions constant;

  /** Takes buffers that stay untouched for as long as this scorer is used. */
  public ChainScorer(Weights weights, TransitionConstraints constraints, Scratch own) {
    this.weights = weights;
    this.constraints = constraints;
    this.labels = constraints.states();
    this.stride = VectorMath.pad(labels);
    this.own = own;
  }

  /** A padded row for each item, from its own features and those that all share. */
  public static float[] nodes(Weights weights, Features features, int labels, Scratch scratch) {
    int size = features.items();
    int stride = VectorMath.pad(labels);
    float[] nodes = scratch.zeros((size + 1) * stride);
    weights.addRows(features, nodes, labels);
    for (int item = 0; features.hasShared() && item < size; item++) {
      VectorMath.add(nodes, item * stride, nodes, size * stride, 1, labels);
    }
    return nodes;
  }

  @Override
  public Chain score(Features features, Scratch scratch) {
    int size = features.items();
    float[] nodes = nodes(weights, features, labels, scratch);
    for (Features.Edge edge : features.edges()) {
      weights.addEdgeRow(edge.key(0, Features.Edge.START), nodes, 0);
    }
    VectorMath.add(nodes, 0, constraints.first, 0, 1, labels);
    VectorMath.add(nodes, (size - 1) * stride, constraints.last, 0, 1, labels);
    return new Chain(
        size, labels, constraints.hidden(), nodes, transitions(features.edges()), scratch);
  }

  private Transitions transitions(List<Features.Edge> edges) {
    for (Features.Edge edge : edges) {
      if (!edge.isConstant()) {
        return new Transitions.Varying((item, into) -> matrix(edges, item, into));
      }
    }
    return constant(edges);
  }

  /** Constant edges are the same for every input of a model, so their matrix is made once. */
  private synchronized Transitions constant(List<Features.Edge> edges) {
    if (constant == null) {
      List<Features.Edge> kept = List.copyOf(edges);
      constant = new Transitions.Constant(() -> matrix(kept, 0, own));
    }
    return constant;
  }

  private PairScores matrix(List<Features.Edge> edges, int item, Scratch into) {
    int length = labels * stride;
    float[] scores =
        constraints.steps.length == 0 ? into.zeros(length) : into.copy(constraints.steps, length);
    for (Features.Edge edge : edges) {
      for (int previous = 0; previous < labels; previous++) {
        weights.addEdgeRow(edge.key(item, previous), scores, previous * stride);
      }
    }
    return new PairScores(scores, labels, into);
  }
}
