package io.tagstream.inference.graph;

import static java.util.Objects.requireNonNull;

import io.tagstream.features.Features;
import io.tagstream.features.TypedEdges;
import io.tagstream.inference.Labellings;
import io.tagstream.inference.Links;
import io.tagstream.inference.PairScores;
import io.tagstream.inference.Scorer;
import io.tagstream.math.Scratch;
import io.tagstream.math.VectorMath;
import io.tagstream.weights.Weights;

/** Scores graphs, with a table of label-to-label weights for each type of edge. */
public record GraphScorer(Weights weights, int labels, int hidden, GraphInference inference)
    implements Scorer {

  @Override
  public Labellings score(Features features, Scratch scratch) {
    TypedEdges edges = requireNonNull(features.graph());
    int states = labels * hidden;
    int stride = VectorMath.pad(states);
    float[] nodes = Scorer.nodeScores(weights, features, states, scratch);
    PairScores[] tables = new PairScores[edges.names().size()];
    for (int type = 0; type < tables.length; type++) {
      float[] scores = new float[states * stride];
      for (int state = 0; state < states; state++) {
        weights.addPairRow(edges.key(type, state), scores, state * stride);
      }
      tables[type] = new PairScores(scores, states, scratch);
    }
    Links links = new Links(features.items(), edges.from(), edges.to());
    return new Graph(
        states, hidden, nodes, new Graph.Pairs(links, tables, edges.types()), inference, scratch);
  }
}
