package io.tagstream.inference.chain;

import io.tagstream.data.Labels;
import io.tagstream.data.SpanLabel;
import io.tagstream.math.VectorMath;
import java.util.Set;

/** A model's states, and the steps between them that are forbidden, as scores to add. */
public final class TransitionConstraints {
  private final Labels labels;
  private final int hidden;
  private final Set<SchemeConstraint> rules;
  final float[] first;

  /** Empty if every step is allowed. */
  final float[] steps;

  final float[] last;

  /** One state for each label, under some scheme rules. */
  public TransitionConstraints(Labels labels, Set<SchemeConstraint> rules) {
    this(labels, 1, rules, false);
  }

  /**
   * Gives each label so many hidden states.
   *
   * @param oneLabel whether a sequence must keep the label that it starts with
   */
  public TransitionConstraints(
      Labels labels, int hidden, Set<SchemeConstraint> rules, boolean oneLabel) {
    this.labels = labels;
    this.hidden = hidden;
    this.rules = rules;
    int stride = VectorMath.pad(states());
    first = new float[stride];
    last = new float[stride];
    steps = new float[rules.isEmpty() && !oneLabel ? 0 : states() * stride];
    for (int state = 0; state < states() && steps.length > 0; state++) {
      SpanLabel current = labels.spanLabel(state / hidden);
      first[state] = score(SpanLabel.OUTSIDE, current);
      last[state] = score(current, SpanLabel.OUTSIDE);
      for (int next = 0; next < states(); next++) {
        steps[state * stride + next] =
            oneLabel && next / hidden != state / hidden
                ? Float.NEGATIVE_INFINITY
                : score(current, labels.spanLabel(next / hidden));
      }
    }
  }

  private float score(SpanLabel previous, SpanLabel current) {
    for (SchemeConstraint rule : rules) {
      if (rule.forbids(previous, current)) {
        return Float.NEGATIVE_INFINITY;
      }
    }
    return 0;
  }

  public Labels labels() {
    return labels;
  }

  int hidden() {
    return hidden;
  }

  int states() {
    return labels.size() * hidden;
  }

  public Set<SchemeConstraint> rules() {
    return rules;
  }

  /** The same without the scheme's rules. */
  public TransitionConstraints unconstrained() {
    return rules.isEmpty() ? this : new TransitionConstraints(labels, hidden, Set.of(), false);
  }
}
