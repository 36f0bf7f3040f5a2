package io.tagstream.inference;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Lists labellings in order of score from max-marginals (Yanover and Weiss, 2004). The labellings
 * are partitioned so that each part has one that is already listed. A part's runner-up differs from
 * that one at some item, and that item's label then splits the part in two.
 */
final class MaxMarginalNBest {
  private final PairwiseLabellings all;
  private final PriorityQueue<Split> splits =
      new PriorityQueue<>(
          Comparator.comparingDouble((Split split) -> -split.score).thenComparingInt(Split::order));
  private int considered;

  /** The labellings of a wider part that have, or lack, a label at an item. */
  private record Part(@Nullable Part wider, int item, int label, boolean has) {}

  private record Split(
      @Nullable Part part, int[] listed, int item, int label, double score, int order) {}

  MaxMarginalNBest(PairwiseLabellings all) {
    this.all = all;
  }

  List<int[]> first(int count) {
    List<int[]> paths = new ArrayList<>(List.of(all.best()));
    consider(null, paths.get(0));
    while (paths.size() < count && !splits.isEmpty()) {
      Split next = splits.remove();
      Part with = new Part(next.part, next.item, next.label, true);
      int[] path = within(with).best();
      paths.add(path);
      if (paths.size() < count) {
        consider(with, path);
        consider(new Part(next.part, next.item, next.label, false), next.listed);
      }
    }
    // Approximate inference may find them out of order.
    paths.sort(Comparator.comparingDouble(path -> -all.score(path)));
    return paths;
  }

  private void consider(@Nullable Part part, int[] listed) {
    float[] best = within(part).maxMarginals();
    float leastLoss = Float.POSITIVE_INFINITY;
    int cell = -1;
    for (int item = 0, at = 0; item < all.size; item++, at += all.stride) {
      for (int state = 0; state < all.labels; state++) {
        float loss = best[at + listed[item]] - best[at + state];
        if (loss < leastLoss && state / all.hidden != listed[item] / all.hidden) {
          leastLoss = loss;
          cell = at + state;
        }
      }
    }
    if (cell >= 0) {
      int label = cell % all.stride / all.hidden;
      splits.add(
          new Split(
              part, listed, cell / all.stride, label, all.score(listed) - leastLoss, considered++));
    }
  }

  private PairwiseLabellings within(@Nullable Part part) {
    float[] nodes = all.copyNodes();
    for (Part rule = part; rule != null; rule = rule.wider) {
      for (int state = 0; state < all.labels; state++) {
        if ((state / all.hidden == rule.label) != rule.has) {
          nodes[rule.item * all.stride + state] = Float.NEGATIVE_INFINITY;
        }
      }
    }
    return all.withNodes(nodes);
  }
}
