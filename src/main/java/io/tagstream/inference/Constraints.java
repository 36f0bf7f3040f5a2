package io.tagstream.inference;

import io.tagstream.data.Labels;
import io.tagstream.data.Tag;
import io.tagstream.kernels.Kernels;
import java.util.Set;

/** The steps that some scheme rules forbid among a model's labels, as scores to add. */
public final class Constraints {
  private final Labels labels;
  private final Set<SchemeRule> rules;
  final float[] first;
  final float[] steps;
  final float[] last;

  public Constraints(Labels labels, Set<SchemeRule> rules) {
    this.labels = labels;
    this.rules = rules;
    int stride = Kernels.pad(labels.size());
    first = new float[stride];
    last = new float[stride];
    steps = new float[rules.isEmpty() ? 0 : labels.size() * stride];
    for (int label = 0; label < labels.size() && !rules.isEmpty(); label++) {
      first[label] = score(Tag.OUTSIDE, labels.tag(label));
      last[label] = score(labels.tag(label), Tag.OUTSIDE);
      for (int next = 0; next < labels.size(); next++) {
        steps[label * stride + next] = score(labels.tag(label), labels.tag(next));
      }
    }
  }

  private float score(Tag previous, Tag tag) {
    for (SchemeRule rule : rules) {
      if (rule.forbids(previous, tag)) {
        return Float.NEGATIVE_INFINITY;
      }
    }
    return 0;
  }

  public Labels labels() {
    return labels;
  }

  public Set<SchemeRule> rules() {
    return rules;
  }

  /** The same labels with every step allowed. */
  public Constraints lifted() {
    return new Constraints(labels, Set.of());
  }
}
