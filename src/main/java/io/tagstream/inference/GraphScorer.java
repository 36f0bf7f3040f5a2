package io.tagstream.inference;

import static java.util.Objects.requireNonNull;

import io.tagstream.features.Features;
import io.tagstream.features.TypedEdges;
import io.tagstream.kernels.Kernels;
import io.tagstream.kernels.Scratch;
import io.tagstream.weights.Weights;

/** Scores graphs, with a table of label-to-label weights for each type of edge. */
public record GraphScorer(Weights weights, int labels, int hidden, Inference inference)
    implements Scoring {

  @Override
  public Labellings score(Features features, Scratch scratch) {
    TypedEdges edges = requireNonNull(features.graph());
    int states = labels * hidden;
    int stride = Kernels.pad(states);
    float[] nodes = Scorer.nodes(weights, features, states, scratch);
    Matrix[] tables = new Matrix[edges.names().size()];
    for (int type = 0; type < tables.length; type++) {
      float[] scores = new float[states * stride];
      for (int state = 0; state < states; state++) {
        weights.addEdgeRow(edges.key(type, state), scores, state * stride);
      }
      tables[type] = new Matrix(scores, states, scratch);
    }
    Links links = new Links(features.items(), edges.from(), edges.to());
    return new Graph(
        states, hidden, nodes, new Graph.Pairs(links, tables, edges.types()), inference, scratch);
  }
}
