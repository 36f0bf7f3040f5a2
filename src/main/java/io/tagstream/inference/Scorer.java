package io.tagstream.inference;

import io.tagstream.features.Features;
import io.tagstream.kernels.Kernels;
import io.tagstream.kernels.Scratch;
import io.tagstream.weights.Weights;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Scores chains. */
public final class Scorer implements Scoring {
  private final Weights weights;
  private final Constraints constraints;
  private final int labels;
  private final int stride;
  private final Scratch own;
  private @Nullable Transitions constant;

  /** Takes buffers that stay untouched for as long as this scorer is used. */
  public Scorer(Weights weights, Constraints constraints, Scratch own) {
    this.weights = weights;
    this.constraints = constraints;
    this.labels = constraints.states();
    this.stride = Kernels.pad(labels);
    this.own = own;
  }

  /** A padded row for each item, from its own features and those that all share. */
  static float[] nodes(Weights weights, Features features, int labels, Scratch scratch) {
    int size = features.items();
    int stride = Kernels.pad(labels);
    float[] nodes = scratch.zeros((size + 1) * stride);
    weights.addRows(features, nodes, labels);
    for (int item = 0; features.hasShared() && item < size; item++) {
      Kernels.add(nodes, item * stride, nodes, size * stride, 1, labels);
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
    Kernels.add(nodes, 0, constraints.first, 0, 1, labels);
    Kernels.add(nodes, (size - 1) * stride, constraints.last, 0, 1, labels);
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

  private Matrix matrix(List<Features.Edge> edges, int item, Scratch into) {
    int length = labels * stride;
    float[] scores =
        constraints.steps.length == 0 ? into.zeros(length) : into.copy(constraints.steps, length);
    for (Features.Edge edge : edges) {
      for (int previous = 0; previous < labels; previous++) {
        weights.addEdgeRow(edge.key(item, previous), scores, previous * stride);
      }
    }
    return new Matrix(scores, labels, into);
  }
}
