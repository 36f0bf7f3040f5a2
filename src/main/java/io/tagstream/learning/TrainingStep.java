package io.tagstream.learning;

import io.tagstream.features.Features;
import io.tagstream.inference.Expectation;
import io.tagstream.inference.Labellings;
import io.tagstream.math.SparseVector;
import java.util.Arrays;

/** One example as a learner meets it: scored by the current weights, with a way to move them. */
public final class TrainingStep {
  private final Features features;
  private final Labellings labellings;
  private final Target target;
  private final Means means;

  /** What a lesson is learned with. The sink receives every move. */
  public record Means(GradientBuilder gradients, Gradient.Sink weights, SymmetryBreaker hint) {}

  public TrainingStep(Features features, Labellings labellings, Target target, Means means) {
    this.features = features;
    this.labellings = labellings;
    this.target = target;
    this.means = means;
  }

  public Features features() {
    return features;
  }

  public Labellings labellings() {
    return labellings;
  }

  public Target target() {
    return target;
  }

  /**
   * This lesson as an answer to a wrong guess. A learner without a margin needs it: left to choose
   * among all that {@code covers} allows, it swaps one source's types for another's and never
   * learns that an item is outside.
   */
  public TrainingStep correcting(int[] guess) {
    Target strict = target.strictAgainst(guess);
    return strict != target && strict.isPossibleIn(labellings)
        ? new TrainingStep(features, labellings, strict, means)
        : this;
  }

  /** The scores with {@code margin} times each label's cost added. */
  public Labellings withCost(float margin) {
    return margin == 0 ? labellings : labellings.plus(target::costs, margin);
  }

  /** The given labels, with any gaps filled as the model thinks best. */
  public int[] gold() {
    return target.isComplete() ? target.labels() : agreeing().best();
  }

  /** The given labels, with any gaps filled by the model's probabilities. */
  public Expectation expectedGold() {
    return target.isComplete() ? labellings.certainly(target.labels()) : agreeing().posterior();
  }

  /** Some scores, with the hint that tells hidden states apart. */
  public Labellings hinted(Labellings scores) {
    return means.hint.addTo(scores, target);
  }

  private Labellings agreeing() {
    return target.restrict(hinted(labellings));
  }

  /** For each item of the features, the columns that the best guess should and should not have. */
  public SparseVector[] residuals() {
    int[] guess = guess();
    int[] right = target.mistakes(guess) == 0 ? guess : gold();
    return means.gradients.byItem(
        features, labellings.certainly(right), labellings.certainly(guess));
  }

  /** The expected features of one side less those of the other. */
  public Gradient difference(Expectation toward, Expectation away) {
    return means.gradients.between(features, toward, away);
  }

  public Gradient difference(int[] toward, int[] away) {
    return Arrays.equals(toward, away)
        ? Gradient.ZERO
        : difference(labellings.certainly(toward), labellings.certainly(away));
  }

  /** Takes a step along a direction, scaled by the example's weight. */
  public void move(Gradient direction) {
    move(direction, target.weight());
  }

  public void move(Gradient direction, float factor) {
    direction.forEach(factor, means.weights);
  }

  /** The best labelling by the weights as they were. */
  public int[] guess() {
    return labellings.best();
  }

  /** By how much a guess outscores the given labels, for each item that it has wrong; else 0. */
  public double lead(int[] guess) {
    int wrong = target.mistakes(guess);
    return wrong == 0 ? 0 : (labellings.score(guess) - labellings.score(gold())) / wrong;
  }

  /** The loss whose gradient a CRF with this margin follows. */
  public double logLoss(float margin) {
    return target.logLoss(withCost(margin));
  }
}
