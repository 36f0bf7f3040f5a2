package io.tagstream.model;

import io.tagstream.data.Example;
import io.tagstream.data.Labels;
import io.tagstream.inference.Labellings;
import io.tagstream.inference.Scorer;
import io.tagstream.inference.chain.ChainScorer;
import io.tagstream.inference.chain.TransitionConstraints;
import io.tagstream.inference.graph.GraphInference;
import io.tagstream.inference.graph.GraphScorer;
import io.tagstream.inference.tagset.TagPairs;
import io.tagstream.inference.tagset.TagSetScorer;
import io.tagstream.learning.GradientBuilder;
import io.tagstream.learning.Target;
import io.tagstream.math.Scratch;
import io.tagstream.math.VectorMath;
import io.tagstream.model.settings.CostMatrix;
import io.tagstream.weights.Weights;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How one state of a model lays an input out as choices among labels, and reads a labelling back.
 * Learners see only the {@link Labellings} that this gives.
 *
 * @param pairs empty but for tag sets
 */
public record Structure(
    TaskType taskType,
    Labels labels,
    int hidden,
    TransitionConstraints constraints,
    TagPairs pairs,
    GraphInference inference) {

  /** The columns in a row of weights. */
  public int states() {
    return labels.size() * hidden;
  }

  public Scorer scorer(Weights weights, Scratch own) {
    return switch (taskType) {
      case GRAPHS -> new GraphScorer(weights, labels.size(), hidden, inference);
      case TAG_SETS -> new TagSetScorer(weights, pairs, inference);
      default -> new ChainScorer(weights, constraints, own);
    };
  }

  /** The same without the tagging scheme's rules. */
  public Structure unconstrained() {
    return new Structure(taskType, labels, hidden, constraints.unconstrained(), pairs, inference);
  }

  public GradientBuilder gradients(GradientBuilder.Precision precision) {
    return taskType == TaskType.TAG_SETS
        ? GradientBuilder.ofTags(pairs, precision)
        : GradientBuilder.ofItems(states(), precision);
  }

  public float[][] costRows(CostMatrix costs) {
    return taskType == TaskType.TAG_SETS ? costs.ofTags(labels) : costs.among(labels, hidden);
  }

  public Target target(Example example, float[][] costRows) {
    return switch (taskType) {
      case TAG_SETS -> Target.ofTags(example, labels, costRows);
      case SEQUENCES -> Target.ofSequence(example, labels, hidden, costRows);
      default -> Target.ofItems(example, labels, hidden, costRows);
    };
  }

  /** What a labelling says: its tags, or a label for each item. */
  public List<String> names(int[] path) {
    return switch (taskType) {
      case TAG_SETS ->
          IntStream.range(0, path.length)
              .filter(tag -> path[tag] == 1)
              .mapToObj(labels::name)
              .sorted()
              .toList();
      case SEQUENCES -> List.of(labels.name(path[0] / hidden));
      default -> labels.names(labelsOf(path));
    };
  }

  /** The label of each state. */
  public int[] labelsOf(int[] path) {
    return hidden == 1 ? path : Arrays.stream(path).map(state -> state / hidden).toArray();
  }

  /** The labellings that differ from a path in hidden states only. */
  public Labellings beneath(int[] path, Labellings all) {
    float[] row = new float[VectorMath.pad(states())];
    return all.plus(
        item -> {
          int first = path[item] - path[item] % hidden;
          Arrays.fill(row, Float.NEGATIVE_INFINITY);
          Arrays.fill(row, first, first + hidden, 0);
          return row;
        },
        1);
  }
}
