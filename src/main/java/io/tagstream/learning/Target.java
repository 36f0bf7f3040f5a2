package io.tagstream.learning;

import io.tagstream.data.Example;
import io.tagstream.data.Labels;
import io.tagstream.inference.Labellings;
import io.tagstream.kernels.Kernels;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What an example says about each item's label: all, something or nothing. */
public final class Target {
  private final int[] labels;
  private final Labels known;
  private final float[][] costs;
  private final float weight;
  private final boolean complete;

  /** Whether a label is outside or of a type that was not looked for; null if all were. */
  private final boolean @Nullable [] uncovered;

  /** Items at which an uncovered label is not allowed after all. */
  private final BitSet strict;

  /** The known labels must include the example's. */
  public Target(Example example, Labels known, float[][] costs) {
    this.known = known;
    this.costs = costs;
    this.weight = (float) example.weight();
    this.labels = new int[example.labels().size()];
    boolean gaps = false;
    for (int item = 0; item < labels.length; item++) {
      labels[item] = known.number(example.labels().get(item));
      gaps |= labels[item] < 0;
    }
    List<String> covers = example.covers();
    this.uncovered = covers == null ? null : uncovered(new HashSet<>(covers), known);
    this.strict = new BitSet(0);
    this.complete = !gaps && covers == null;
  }

  private Target(Target loose, BitSet strict) {
    this.known = loose.known;
    this.costs = loose.costs;
    this.weight = loose.weight;
    this.labels = loose.labels;
    this.uncovered = loose.uncovered;
    this.complete = loose.complete;
    this.strict = strict;
  }

  /** This target, but wherever a guess is surely wrong it allows the given label alone. */
  Target strictAgainst(int[] guess) {
    if (uncovered == null) {
      return this;
    }
    BitSet wrong = new BitSet();
    for (int item = 0; item < guess.length; item++) {
      wrong.set(item, !allows(item, guess[item]));
    }
    return new Target(this, wrong);
  }

  private static boolean[] uncovered(Set<String> covers, Labels known) {
    boolean[] uncovered = new boolean[known.size()];
    for (int label = 0; label < uncovered.length; label++) {
      uncovered[label] = !known.tag(label).isOutside() && !covers.contains(known.tag(label).type());
    }
    return uncovered;
  }

  public boolean isComplete() {
    return complete;
  }

  /** The given labels' numbers, negative where unknown. */
  public int[] labels() {
    return labels;
  }

  public float weight() {
    return weight;
  }

  /** The labellings that agree with the example. */
  public Labellings restrict(Labellings all) {
    float[] row = new float[Kernels.pad(known.size())];
    return all.plus(
        item -> {
          for (int label = 0; label < known.size(); label++) {
            row[label] = allows(item, label) ? 0 : Float.NEGATIVE_INFINITY;
          }
          return row;
        },
        1);
  }

  /** Whether the scores leave any labelling that agrees with the example. */
  public boolean isPossibleIn(Labellings all) {
    Labellings agreeing = complete ? all : restrict(all);
    return agreeing.score(complete ? labels : agreeing.best()) > Double.NEGATIVE_INFINITY;
  }

  /** The negative log-probability of agreeing with the example. */
  public double logLoss(Labellings all) {
    double agreeing = complete ? all.score(labels) : restrict(all).posterior().logPartition();
    return all.posterior().logPartition() - agreeing;
  }

  /** A padded row with the cost of each label at an item; a label that may be right is free. */
  float[] costs(int item) {
    if (labels[item] >= 0 && uncovered == null) {
      return costs[labels[item]];
    }
    float[] row = new float[Kernels.pad(known.size())];
    for (int label = 0; label < known.size(); label++) {
      row[label] = allows(item, label) ? 0 : costs[labels[item]][label];
    }
    return row;
  }

  double cost(int[] path) {
    double cost = 0;
    for (int item = 0; item < path.length; item++) {
      cost += allows(item, path[item]) ? 0 : costs[labels[item]][path[item]];
    }
    return cost;
  }

  int mistakes(int[] path) {
    int wrong = 0;
    for (int item = 0; item < path.length; item++) {
      wrong += allows(item, path[item]) ? 0 : 1;
    }
    return wrong;
  }

  /** Whether the example leaves this label possible at an item. */
  public boolean allows(int item, int label) {
    int given = labels[item];
    return given < 0
        || label == given
        || (uncovered != null
            && uncovered[label]
            && known.tag(given).isOutside()
            && !strict.get(item));
  }
}
