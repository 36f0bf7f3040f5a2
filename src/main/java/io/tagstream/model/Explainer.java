package io.tagstream.model;

import io.tagstream.data.Labels;
import io.tagstream.data.Limits;
import io.tagstream.data.Prediction.Explanation;
import io.tagstream.data.Prediction.Reason;
import io.tagstream.features.Features;
import io.tagstream.inference.Posterior;
import io.tagstream.kernels.Kernels;
import io.tagstream.weights.Weights;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Names the features that set each label above its closest rival. */
final class Explainer {
  private static final int REASONS = 10;
  private static final int MAX_ITEMS = 10_000;

  private final Features features;
  private final Weights weights;
  private final Labels labels;
  private final float[] row;
  private final Map<Integer, List<Integer>> featuresByItem;
  private final Map<Contest, List<Reason>> sharedReasons = new HashMap<>();

  private record Contest(int label, int rival) {}

  /** The features must carry their names. */
  Explainer(Features features, Weights weights, Labels labels) {
    Limits.check(features.items(), MAX_ITEMS, "items to explain");
    this.features = features;
    this.weights = weights;
    this.labels = labels;
    this.row = new float[Kernels.pad(labels.size())];
    this.featuresByItem =
        IntStream.range(0, features.count()).boxed().collect(Collectors.groupingBy(features::item));
  }

  List<Explanation> explain(int[] path, Posterior posterior) {
    List<Explanation> explanations = new ArrayList<>();
    for (int item = 0; item < path.length; item++) {
      int rival = rival(item, path[item], posterior);
      String label = labels.name(path[item]);
      if (rival < 0) {
        explanations.add(new Explanation(label, null, List.of()));
        continue;
      }
      Contest contest = new Contest(path[item], rival);
      List<Reason> reasons = new ArrayList<>(reasons(item, contest));
      reasons.addAll(
          sharedReasons.computeIfAbsent(contest, unused -> reasons(path.length, contest)));
      addNeighbours(reasons, path, item, contest);
      explanations.add(new Explanation(label, labels.name(rival), strongest(reasons)));
    }
    return explanations;
  }

  private int rival(int item, int label, Posterior posterior) {
    int rival = -1;
    for (int other = 0; other < labels.size(); other++) {
      if (other != label
          && (rival < 0
              || posterior.probability(item, other) > posterior.probability(item, rival))) {
        rival = other;
      }
    }
    return rival;
  }

  private List<Reason> reasons(int item, Contest contest) {
    Map<String, Double> sums = new LinkedHashMap<>();
    for (int feature : featuresByItem.getOrDefault(item, List.of())) {
      Arrays.fill(row, 0);
      weights.addRow(features.key(feature), features.value(feature), row, 0);
      sums.merge(
          features.name(feature), (double) row[contest.label] - row[contest.rival], Double::sum);
    }
    return strongest(
        sums.entrySet().stream().map(sum -> new Reason(sum.getKey(), sum.getValue())).toList());
  }

  private void addNeighbours(List<Reason> reasons, int[] path, int item, Contest contest) {
    int previous = item == 0 ? Features.Edge.START : path[item - 1];
    for (Features.Edge edge : features.edges()) {
      reasons.add(
          new Reason(
              edge.names().apply(item)
                  + (item == 0 ? " at the start" : " after " + labels.name(previous)),
              step(edge, item, previous, contest.label)
                  - step(edge, item, previous, contest.rival)));
      if (item + 1 < path.length) {
        int next = path[item + 1];
        reasons.add(
            new Reason(
                edge.names().apply(item + 1) + " before " + labels.name(next),
                step(edge, item + 1, contest.label, next)
                    - step(edge, item + 1, contest.rival, next)));
      }
    }
  }

  private double step(Features.Edge edge, int item, int previous, int label) {
    Arrays.fill(row, 0);
    weights.addEdgeRow(edge.key(item, previous), row, 0);
    return row[label];
  }

  private static List<Reason> strongest(List<Reason> reasons) {
    return reasons.stream()
        .filter(reason -> reason.contribution() != 0)
        .sorted(Comparator.comparingDouble(reason -> -Math.abs(reason.contribution())))
        .limit(REASONS)
        .toList();
  }
}
