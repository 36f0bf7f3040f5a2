package io.tagstream.inference.graph;

import io.tagstream.inference.Links;
import io.tagstream.math.Exponentials;
import io.tagstream.math.VectorMath;
import java.util.function.ToIntFunction;

/**
 * The messages of belief propagation (Pearl, 1988), as logarithms. Max-sum and sum-product differ
 * only in how one message is made.
 */
final class Messages {
  /** Terms below 1e-26 are lost in a sum of exponentials, so a smaller sum is not to be trusted. */
  private static final float LEAST_SUM = 1e-19f;

  private final Graph graph;
  private final Links links;
  private final boolean sumProduct;
  private final int labels;
  private final int stride;

  /** For each arc, a padded row over its target's labels. */
  private final float[] messages;

  private final float[] belief;
  private final float[] cavity;
  private final float[] weights;
  private final float[] fresh;

  Messages(Graph graph, boolean sumProduct) {
    this.graph = graph;
    this.links = graph.links;
    this.sumProduct = sumProduct;
    this.labels = graph.labels;
    this.stride = graph.stride;
    messages = graph.scratch.zeros(2 * links.count() * stride);
    belief = new float[stride];
    cavity = new float[stride];
    weights = new float[stride];
    fresh = new float[stride];
  }

  /** Renews every message, toward the roots and back, and returns the greatest change. */
  float sweep(float damping) {
    int[] order = links.order();
    float change = 0;
    for (int i = order.length - 1; i >= 0; i--) {
      change = Math.max(change, send(order[i], true, damping));
    }
    for (int item : order) {
      change = Math.max(change, send(item, false, damping));
    }
    return change;
  }

  private float send(int item, boolean back, float damping) {
    gather(item, belief, 0);
    float change = 0;
    for (int arc : links.leaving(item)) {
      if (links.leadsBack(arc) == back) {
        cavityScores(arc ^ 1, belief, 0, cavity);
        pass(arc, cavity, fresh);
        float top = VectorMath.max(fresh, 0, labels);
        for (int label = 0, at = arc * stride; label < labels; label++, at++) {
          float move = fresh[label] - top - messages[at];
          messages[at] += (1 - damping) * move;
          change = Math.abs(move) > change ? Math.abs(move) : change;
        }
      }
    }
    return change;
  }

  /** Writes an item's own scores plus all the messages to it. */
  void gather(int item, float[] rows, int at) {
    System.arraycopy(graph.nodes, item * stride, rows, at, stride);
    for (int arc : links.leaving(item)) {
      VectorMath.add(rows, at, messages, (arc ^ 1) * stride, 1, labels);
    }
  }

  /** Fills a row with what was gathered at an arc's target, less that arc's message. */
  void cavityScores(int arc, float[] gathered, int at, float[] row) {
    System.arraycopy(gathered, at, row, 0, stride);
    VectorMath.add(row, 0, messages, arc * stride, -1, labels);
  }

  /** Fills a row with what some scores at an arc's source imply at its target. */
  void pass(int arc, float[] scores, float[] row) {
    if (!sumProduct) {
      VectorMath.maxPlus(row, 0, scores, 0, graph.scores(arc), labels);
      return;
    }
    Exponentials table = graph.table(arc >> 1).exponentials();
    float top = VectorMath.max(scores, 0, labels);
    VectorMath.exp(weights, 0, scores, 0, top, labels);
    VectorMath.sumProduct(
        row, 0, weights, 0, (arc & 1) == 0 ? table.forward() : table.backward(), labels);
    for (int label = 0; label < labels; label++) {
      row[label] =
          row[label] > LEAST_SUM
              ? VectorMath.log(row[label]) + table.shift() + top
              : passInLogSpace(arc, scores, label);
    }
  }

  private float passInLogSpace(int arc, float[] scores, int label) {
    System.arraycopy(scores, 0, weights, 0, stride);
    VectorMath.add(weights, 0, graph.scores(arc ^ 1), label * stride, 1, labels);
    return logSumExp(weights);
  }

  /** Overwrites the row. */
  float logSumExp(float[] row) {
    float top = VectorMath.max(row, 0, labels);
    VectorMath.exp(row, 0, row, 0, top, labels);
    return top + VectorMath.log(VectorMath.sum(row, 0, labels));
  }

  /**
   * Chooses the labels in order, each from its scores given those already chosen and the messages
   * from the rest. So a tie cannot mix two labellings.
   */
  int[] choose(ToIntFunction<float[]> choice) {
    int[] path = new int[graph.size];
    for (int item : links.order()) {
      System.arraycopy(graph.nodes, item * stride, belief, 0, stride);
      for (int arc : links.leaving(item)) {
        if (links.leadsBack(arc)) {
          VectorMath.add(
              belief, 0, graph.scores(arc ^ 1), path[links.target(arc)] * stride, 1, labels);
        } else {
          VectorMath.add(belief, 0, messages, (arc ^ 1) * stride, 1, labels);
        }
      }
      path[item] = choice.applyAsInt(belief);
    }
    return path;
  }

  int[] best() {
    return choose(row -> graph.argmax(row, 0));
  }
}
