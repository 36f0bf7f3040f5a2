package io.tagstream.inference.graph;

import io.tagstream.inference.Posterior;
import io.tagstream.math.VectorMath;
import java.util.Arrays;
import java.util.Random;

/** The nearest distribution in which items are independent, by coordinate ascent. */
final class MeanField extends GraphInference {
  MeanField(int iterations) {
    super(iterations);
  }

  @Override
  int[] best(Graph graph) {
    return graph.iteratedConditionalModes(posterior(graph).decode(), iterations);
  }

  @Override
  Posterior posterior(Graph graph) {
    Independent posterior = new Independent(graph);
    float change = Float.POSITIVE_INFINITY;
    for (int sweep = 0; sweep < iterations && change > TOLERANCE / 10; sweep++) {
      change = posterior.sweep();
    }
    return posterior;
  }

  private static final class Independent extends ApproximatePosterior {
    Independent(Graph graph) {
      super(graph);
      System.arraycopy(graph.nodes, 0, marginals, 0, graph.size * graph.stride);
      for (int item = 0; item < graph.size; item++) {
        graph.softmax(marginals, item * graph.stride);
      }
    }

    /** Fits each item to the mean of its neighbours, and returns the greatest change. */
    float sweep() {
      int stride = graph.stride;
      float[] row = new float[stride];
      float[] mean = new float[stride];
      float change = 0;
      for (int item : graph.links.order()) {
        System.arraycopy(graph.nodes, item * stride, row, 0, stride);
        for (int arc : graph.links.leaving(item)) {
          VectorMath.sumProduct(
              mean,
              0,
              marginals,
              graph.links.target(arc) * stride,
              graph.scores(arc ^ 1),
              graph.labels);
          VectorMath.add(row, 0, mean, 0, 1, graph.labels);
        }
        graph.softmax(row, 0);
        for (int label = 0; label < graph.labels; label++) {
          change = Math.max(change, Math.abs(row[label] - marginals[item * stride + label]));
        }
        System.arraycopy(row, 0, marginals, item * stride, stride);
      }
      return change;
    }

    @Override
    public double probability(int link, int previous, int label) {
      return probability(graph.from(link), previous) * probability(graph.to(link), label);
    }

    @Override
    public int[] sample(Random random) {
      int[] path = new int[graph.size];
      Arrays.setAll(path, item -> graph.draw(marginals, item * graph.stride, random));
      return path;
    }
  }
}
