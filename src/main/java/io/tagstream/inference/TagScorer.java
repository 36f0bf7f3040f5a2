package io.tagstream.inference;

import io.tagstream.features.Features;
import io.tagstream.kernels.Kernels;
import io.tagstream.kernels.Scratch;
import io.tagstream.weights.Weights;
import java.util.stream.IntStream;

/**
 * Scores sets of tags for one pooled item. Each tag is an item of a graph, with label 1 if it is
 * present and 0 if not. Only presence has weights.
 */
public record TagScorer(Weights weights, TagPairs pairs, Inference inference) implements Scoring {
  private static final int STRIDE = Kernels.pad(2);

  @Override
  public Labellings score(Features features, Scratch scratch) {
    int tags = pairs.tags();
    float[] present = Scorer.nodes(weights, features, tags, scratch);
    float[] nodes = scratch.zeros(tags * STRIDE);
    for (int tag = 0; tag < tags; tag++) {
      nodes[tag * STRIDE + 1] = present[tag];
    }
    float[] together = pairs.weights(weights);
    Matrix[] tables = new Matrix[together.length];
    for (int pair = 0; pair < tables.length; pair++) {
      float[] scores = new float[2 * STRIDE];
      scores[STRIDE + 1] = together[pair];
      tables[pair] = new Matrix(scores, 2, scratch);
    }
    Links links = new Links(tags, pairs.lesser(), pairs.greater());
    Inference chosen =
        tags <= TagPairs.FEW && !inference.isExact(links) ? new AllSubsets() : inference;
    return new Graph(
        2,
        1,
        nodes,
        new Graph.Pairs(links, tables, IntStream.range(0, tables.length).toArray()),
        chosen,
        scratch);
  }
}
