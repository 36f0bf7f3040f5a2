package io.tagstream.inference.tagset;

import io.tagstream.features.Features;
import io.tagstream.inference.Labellings;
import io.tagstream.inference.Links;
import io.tagstream.inference.PairScores;
import io.tagstream.inference.Scorer;
import io.tagstream.inference.graph.BinaryEnumeration;
import io.tagstream.inference.graph.Graph;
import io.tagstream.inference.graph.GraphInference;
import io.tagstream.math.Scratch;
import io.tagstream.math.VectorMath;
import io.tagstream.weights.Weights;
import java.util.stream.IntStream;

/**
 * Scores sets of tags for one pooled item. Each tag is an item of a graph, with label 1 if it is
 * present and 0 if not. Only presence has weights.
 */
public record TagSetScorer(Weights weights, TagPairs pairs, GraphInference inference)
    implements Scorer {
  private static final int STRIDE = VectorMath.pad(2);

  @Override
  public Labellings score(Features features, Scratch scratch) {
    int tags = pairs.tags();
    float[] present = Scorer.nodeScores(weights, features, tags, scratch);
    float[] nodes = scratch.zeros(tags * STRIDE);
    for (int tag = 0; tag < tags; tag++) {
      nodes[tag * STRIDE + 1] = present[tag];
    }
    float[] together = pairs.weights(weights);
    PairScores[] tables = new PairScores[together.length];
    for (int pair = 0; pair < tables.length; pair++) {
      float[] scores = new float[2 * STRIDE];
      scores[STRIDE + 1] = together[pair];
      tables[pair] = new PairScores(scores, 2, scratch);
    }
    Links links = new Links(tags, pairs.lesser(), pairs.greater());
    GraphInference chosen =
        tags <= TagPairs.FEW && !inference.isExact(links) ? new BinaryEnumeration() : inference;
    return new Graph(
        2,
        1,
        nodes,
        new Graph.Pairs(links, tables, IntStream.range(0, tables.length).toArray()),
        chosen,
        scratch);
  }
}
