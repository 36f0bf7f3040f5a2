package io.tagstream.model;

import io.tagstream.data.Labels;
import io.tagstream.inference.chain.SchemeConstraint;
import io.tagstream.inference.chain.SchemeDetector;
import io.tagstream.inference.tagset.ChowLiuTree;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/**
 * A model's current {@link Structure}. Building one takes time in the square of the labels, so it
 * is rebuilt only when something that it depends on has changed.
 */
public final class StructureCache {
  private final ModelSpec spec;
  private int[] parents = {};
  private Structure structure;

  public StructureCache(ModelSpec spec) {
    this.spec = spec;
    this.structure = spec.structure(TaskType.UNKNOWN, new Labels(List.of()), Set.of(), parents);
  }

  public Structure get() {
    return structure;
  }

  /** Labels are compared by identity. */
  public void update(TaskType taskType, Labels labels, SchemeDetector scheme, ChowLiuTree tree) {
    Set<SchemeConstraint> rules = spec.constraints(scheme);
    if (structure.labels() != labels
        || structure.taskType() != taskType
        || !structure.constraints().rules().equals(rules)
        || !Arrays.equals(parents, tree.parents())) {
      parents = tree.parents();
      structure = spec.structure(taskType, labels, rules, parents);
    }
  }
}
