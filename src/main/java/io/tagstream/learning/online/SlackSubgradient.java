package io.tagstream.learning.online;

import io.tagstream.inference.Labellings;
import io.tagstream.learning.Learner;
import io.tagstream.learning.TrainingStep;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.function.Function;

/**
 * A subgradient step on the slack-rescaled hinge (Tsochantaridis and others, 2005): the greatest
 * {@code cost * (margin + score - gold score)}. Every rival must trail by the same margin, and a
 * costly one weighs more.
 *
 * <p>That product does not decompose over items. The rival is sought among the runner-up and the
 * labellings that are best for some weight on the cost (Choi, Meshi and Srebro, 2016). With the
 * runner-up, a rival is found whenever there is one, though it may not be the worst.
 */
public record SlackSubgradient(float margin) implements Learner {
  private static final int MAX_SEARCHES = 8;

  /** A labelling's cost, and how far it falls short of trailing by the margin. */
  private record Rival(int[] path, double cost, double violation) {
    double loss() {
      return cost * violation;
    }
  }

  @Override
  public void learn(TrainingStep step) {
    int[] gold = step.gold();
    Labellings scores = step.labellings();
    double toBeat = scores.score(gold) - margin;
    Function<int[], Rival> rate =
        path -> new Rival(path, step.target().cost(path), scores.score(path) - toBeat);
    List<Rival> rivals = new ArrayList<>(scores.best(2).stream().map(rate).toList());
    if (rivals.get(rivals.size() - 1).violation > 0 || rivals.get(0).loss() > 0) {
      search(rivals, costWeight -> rate.apply(step.costAugmented((float) costWeight).best()));
    }
    Rival worst = Collections.max(rivals, Comparator.comparingDouble(Rival::loss));
    if (worst.loss() > 0) {
      step.update(step.difference(gold, worst.path), (float) (step.target().weight() * worst.cost));
    }
  }

  /** Searches the convex hull of (cost, violation) for the vertex with the greatest product. */
  private static void search(List<Rival> rivals, DoubleFunction<Rival> bestAt) {
    Rival cheap = rivals.get(0);
    // At that vertex the cost's weight is violation over cost, so it is at most this.
    Rival costly = bestAt.apply(cheap.violation / Math.max(cheap.cost, 1));
    rivals.add(costly);
    for (int i = 0; i < MAX_SEARCHES && costly.cost > cheap.cost; i++) {
      double costWeight = (cheap.violation - costly.violation) / (costly.cost - cheap.cost);
      Rival between = bestAt.apply(costWeight);
      rivals.add(between);
      if (between.cost <= cheap.cost || between.cost >= costly.cost) {
        return;
      }
      if (between.violation > costWeight * between.cost) {
        cheap = between;
      } else {
        costly = between;
      }
    }
  }
}
