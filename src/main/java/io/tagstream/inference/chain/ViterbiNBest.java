package io.tagstream.inference.chain;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;

/**
 * Lists paths in order of score. Each path is an earlier one up to some item counted from the end,
 * another label there, and then the Viterbi way back to the start.
 */
final class ViterbiNBest {
  private final Chain chain;
  private final Viterbi viterbi;
  private final TreeSet<Deviation> deviations =
      new TreeSet<>(
          Comparator.comparingDouble(Deviation::loss).thenComparingLong(Deviation::order));
  private long considered;

  private record Deviation(int[] parent, int item, int label, double loss, long order) {}

  ViterbiNBest(Chain chain) {
    this.chain = chain;
    this.viterbi = new Viterbi(chain);
  }

  List<int[]> first(int count) {
    List<int[]> paths = new ArrayList<>(List.of(viterbi.best()));
    addDeviations(paths.get(0), chain.size, 0, count - 1);
    while (!deviations.isEmpty()) {
      Deviation next = requireNonNull(deviations.pollFirst());
      int[] path = next.parent.clone();
      path[next.item] = next.label;
      viterbi.backtrack(path, next.item);
      paths.add(path);
      addDeviations(path, next.item, next.loss, count - paths.size());
    }
    return paths;
  }

  /** Adds the deviations from a path before an item, and keeps only as many as are still needed. */
  private void addDeviations(int[] path, int before, double lossSoFar, int wanted) {
    for (int item = 0; item < before && wanted > 0; item++) {
      double taken = viterbi.scoreThrough(path, item, path[item]);
      for (int label = 0; label < chain.labels; label++) {
        double loss = lossSoFar + (taken - viterbi.scoreThrough(path, item, label));
        double worst =
            deviations.size() < wanted ? Double.POSITIVE_INFINITY : deviations.last().loss;
        if (label != path[item] && loss < worst) {
          deviations.add(new Deviation(path, item, label, loss, considered++));
          if (deviations.size() > wanted) {
            deviations.pollLast();
          }
        }
      }
    }
  }
}
