package io.tagstream.model;

import io.tagstream.data.Example;
import io.tagstream.data.Labels;
import io.tagstream.inference.Constraints;
import io.tagstream.inference.GraphScorer;
import io.tagstream.inference.Inference;
import io.tagstream.inference.Labellings;
import io.tagstream.inference.Scorer;
import io.tagstream.inference.Scoring;
import io.tagstream.inference.TagPairs;
import io.tagstream.inference.TagScorer;
import io.tagstream.kernels.Kernels;
import io.tagstream.kernels.Scratch;
import io.tagstream.learning.Costs;
import io.tagstream.learning.Gradients;
import io.tagstream.learning.Target;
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
record Structure(
    Purpose purpose,
    Labels labels,
    int hidden,
    Constraints constraints,
    TagPairs pairs,
    Inference inference) {

  /** The columns in a row of weights. */
  int states() {
    return labels.size() * hidden;
  }

  Scoring scoring(Weights weights, Scratch own) {
    return switch (purpose) {
      case GRAPHS -> new GraphScorer(weights, labels.size(), hidden, inference);
      case TAG_SETS -> new TagScorer(weights, pairs, inference);
      default -> new Scorer(weights, constraints, own);
    };
  }

  /** The same without the tagging scheme's rules. */
  Structure lifted() {
    return new Structure(purpose, labels, hidden, constraints.lifted(), pairs, inference);
  }

  Gradients gradients(Gradients.Precision precision) {
    return purpose == Purpose.TAG_SETS
        ? Gradients.ofTags(pairs, precision)
        : Gradients.ofItems(states(), precision);
  }

  float[][] costRows(Costs costs) {
    return purpose == Purpose.TAG_SETS ? costs.ofTags(labels) : costs.among(labels, hidden);
  }

  Target target(Example example, float[][] costRows) {
    return switch (purpose) {
      case TAG_SETS -> Target.ofTags(example, labels, costRows);
      case SEQUENCES -> Target.ofSequence(example, labels, hidden, costRows);
      default -> Target.ofItems(example, labels, hidden, costRows);
    };
  }

  /** What a labelling says: its tags, or a label for each item. */
  List<String> names(int[] path) {
    return switch (purpose) {
      case TAG_SETS ->
          IntStream.range(0, path.length)
              .filter(tag -> path[tag] == 1)
              .mapToObj(labels::name)
              .sorted()
              .toList();
      case SEQUENCES -> List.of(labels.name(path[0] / hidden));
      default -> labels.names(visible(path));
    };
  }

  /** The label of each state. */
  int[] visible(int[] path) {
    return hidden == 1 ? path : Arrays.stream(path).map(state -> state / hidden).toArray();
  }

  /** The labellings that differ from a path in hidden states only. */
  Labellings beneath(int[] path, Labellings all) {
    float[] row = new float[Kernels.pad(states())];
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
