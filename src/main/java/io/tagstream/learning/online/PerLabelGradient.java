package io.tagstream.learning.online;

import io.tagstream.inference.Expectation;
import io.tagstream.inference.Labellings;
import io.tagstream.inference.Links;
import io.tagstream.inference.Posterior;
import io.tagstream.math.SparseAccumulator;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;

/**
 * How much expectations change when one item's label becomes known, summed over the items. That is
 * the gradient of the sum of their log-probabilities (Kakade, Teh and Roweis, 2002).
 *
 * <p>A change at one item moves its neighbour by their conditional probabilities, and so on along a
 * spanning forest: one pass toward the roots and one back serve all items at once. A link that
 * closes a cycle takes in only the changes of its own ends, so with cycles this is an
 * approximation.
 */
public final class PerLabelGradient implements Expectation {
  /** A smaller change is not passed on. */
  private static final float NEGLIGIBLE = 1e-5f;

  /** Below this a probability has too few good digits to divide by. */
  private static final double LEAST_PROBABILITY = 1e-24;

  private final Links links;
  private final Posterior posterior;
  private final int labels;
  private final float[][] own;
  private final float[][] totals;

  /** For each arc, the change that it brings to its target. */
  private final float[][] passed;

  /** The states that the example allows at each item. */
  public interface AllowedStates {
    boolean allows(int item, int label);
  }

  public PerLabelGradient(Labellings labellings, int labels, AllowedStates allowed) {
    this.links = labellings.links();
    this.posterior = labellings.posterior();
    this.labels = labels;
    own = new float[labellings.size()][];
    Arrays.setAll(own, item -> change(item, allowed));
    totals = Arrays.stream(own).map(float[]::clone).toArray(float[][]::new);
    passed = new float[2 * links.count()][labels];
    int[] order = links.order();
    for (int item : order) {
      pass(item, arc -> !links.spans(arc));
    }
    for (int i = order.length - 1; i >= 0; i--) {
      pass(order[i], arc -> links.spans(arc) && links.leadsBack(arc));
    }
    for (int item : order) {
      pass(item, arc -> links.spans(arc) && !links.leadsBack(arc));
    }
  }

  /** An item's probabilities once its label is known, less those before. */
  private float[] change(int item, AllowedStates allowed) {
    double[] known = new double[labels];
    double mass = 0;
    for (int label = 0; label < labels; label++) {
      known[label] =
          allowed.allows(item, label)
              ? Math.max(posterior.probability(item, label), LEAST_PROBABILITY)
              : 0;
      mass += known[label];
    }
    float[] change = new float[labels];
    for (int label = 0; label < labels; label++) {
      change[label] = (float) (known[label] / mass - posterior.probability(item, label));
    }
    return change;
  }

  private void pass(int item, IntPredicate chosen) {
    for (int arc : links.leaving(item)) {
      if (chosen.test(arc)) {
        float[] total = totals[links.target(arc)];
        spread(arc, (source, target, amount) -> passed[arc][target] += amount);
        for (int label = 0; label < labels; label++) {
          total[label] += passed[arc][label];
        }
      }
    }
  }

  private interface PairChange {
    void accept(int source, int target, float amount);
  }

  /** Shares out the change on an arc's source's side over the pairs of labels at its two ends. */
  private void spread(int arc, PairChange changes) {
    int item = links.source(arc);
    double[] joint = new double[labels];
    for (int source = 0; source < labels; source++) {
      float change =
          links.spans(arc) ? totals[item][source] - passed[arc ^ 1][source] : own[item][source];
      double mass = 0;
      for (int target = 0; target < labels && Math.abs(change) > NEGLIGIBLE; target++) {
        joint[target] =
            (arc & 1) == 0
                ? posterior.probability(arc >> 1, source, target)
                : posterior.probability(arc >> 1, target, source);
        mass += joint[target];
      }
      for (int target = 0; target < labels && mass > 0; target++) {
        changes.accept(source, target, (float) (change * joint[target] / mass));
      }
    }
  }

  @Override
  public void addLabels(int item, float sign, float cutoff, SparseAccumulator accumulator) {
    for (int label = 0; label < labels; label++) {
      if (Math.abs(totals[item][label]) > cutoff) {
        accumulator.add(label, sign * totals[item][label]);
      }
    }
  }

  @Override
  public void addPairs(
      int link, float sign, float cutoff, IntFunction<SparseAccumulator> byPrevious) {
    PairChange add =
        (previous, label, amount) -> {
          if (Math.abs(amount) > cutoff) {
            byPrevious.apply(previous).add(label, sign * amount);
          }
        };
    spread(2 * link, add);
    spread(2 * link + 1, (label, previous, amount) -> add.accept(previous, label, amount));
  }
}
