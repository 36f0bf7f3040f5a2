package io.tagstream.inference.graph;

import io.tagstream.inference.Links;
import io.tagstream.inference.Marginals;
import io.tagstream.inference.Posterior;
import io.tagstream.math.VectorMath;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Solves a few tags exactly, by scoring every subset. Bit {@code i} of a subset is tag {@code i}.
 */
public final class BinaryEnumeration extends GraphInference {
  public BinaryEnumeration() {
    super(1);
  }

  @Override
  public boolean isExact(Links links) {
    return true;
  }

  @Override
  int[] best(Graph graph) {
    double[] scores = scores(graph);
    int best = 0;
    for (int subset = 1; subset < scores.length; subset++) {
      best = scores[subset] > scores[best] ? subset : best;
    }
    return path(best, graph);
  }

  @Override
  float[] maxMarginals(Graph graph) {
    double[] scores = scores(graph);
    float[] best = new float[graph.size * graph.stride];
    Arrays.fill(best, Float.NEGATIVE_INFINITY);
    for (int subset = 0; subset < scores.length; subset++) {
      for (int tag = 0; tag < graph.size; tag++) {
        int at = tag * graph.stride + bit(subset, tag);
        best[at] = Math.max(best[at], (float) scores[subset]);
      }
    }
    return best;
  }

  @Override
  Posterior posterior(Graph graph) {
    return new Joint(graph, scores(graph));
  }

  /** Each tag doubles the subsets of those before it. */
  private static double[] scores(Graph graph) {
    double[] scores = new double[1 << graph.size];
    for (int tag = 0; tag < graph.size; tag++) {
      for (int subset = (2 << tag) - 1; subset >= 0; subset--) {
        double score = scores[subset & ((1 << tag) - 1)] + graph.node(tag, bit(subset, tag));
        for (int arc : graph.links.leaving(tag)) {
          int other = graph.links.target(arc);
          score +=
              other < tag
                  ? graph.scores(arc)[bit(subset, tag) * graph.stride + bit(subset, other)]
                  : 0;
        }
        scores[subset] = score;
      }
    }
    return scores;
  }

  private static int bit(int subset, int tag) {
    return subset >> tag & 1;
  }

  private static int[] path(int subset, Graph graph) {
    return IntStream.range(0, graph.size).map(tag -> bit(subset, tag)).toArray();
  }

  private static final class Joint extends Marginals {
    private final Graph graph;
    private final double logPartition;
    private final double[] probabilities;

    Joint(Graph graph, double[] scores) {
      super(graph);
      this.graph = graph;
      logPartition = VectorMath.logSumExp(scores);
      probabilities =
          Arrays.stream(scores).map(score -> StrictMath.exp(score - logPartition)).toArray();
      for (int tag = 0; tag < graph.size; tag++) {
        marginals[tag * graph.stride] = (float) mass(1 << tag, 0);
        marginals[tag * graph.stride + 1] = (float) mass(1 << tag, 1 << tag);
      }
    }

    /** The probability that the tags of a mask are as the bits say. */
    private double mass(int mask, int bits) {
      double sum = 0;
      for (int subset = 0; subset < probabilities.length; subset++) {
        sum += (subset & mask) == bits ? probabilities[subset] : 0;
      }
      return sum;
    }

    @Override
    public double logPartition() {
      return logPartition;
    }

    @Override
    public double probability(int link, int previous, int label) {
      int from = graph.from(link);
      int to = graph.to(link);
      return mass(1 << from | 1 << to, previous << from | label << to);
    }

    @Override
    public int[] sample(Random random) {
      double left = random.nextDouble();
      int drawn = 0;
      for (int subset = 0; subset < probabilities.length && left >= 0; subset++) {
        drawn = probabilities[subset] > 0 ? subset : drawn;
        left -= probabilities[subset];
      }
      return path(drawn, graph);
    }
  }
}
