package io.tagstream.learning.batch;

import io.tagstream.inference.Labellings;
import io.tagstream.learning.Gradient;
import io.tagstream.learning.TrainingStep;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * One example's part of the dual of the max-margin objective: a distribution over its labellings.
 * The weights are the sum over examples of {@code c * E[features(gold) - features(labelling)]}.
 *
 * <p>A step of block-coordinate Frank-Wolfe (Lacoste-Julien and others, 2013) is taken in its
 * pairwise form (Osokin and others, 2016), which stores a few labellings and no vector of weights.
 */
public final class DualBlock {
  private final int[] gold;
  private final float margin;
  private final List<Corner> corners = new ArrayList<>();

  /** The example's hinge loss and its share of the duality gap, both times its weight. */
  public record Standing(double loss, double gap) {}

  private static final class Corner {
    final int[] path;
    double mass;

    /** Its score plus its margin, less the gold's score, as last measured. */
    double excess;

    Corner(int[] path, double mass) {
      this.path = path;
      this.mass = mass;
    }
  }

  /** Starts at zero weights. What the example leaves open is filled in once, by this lesson. */
  public DualBlock(TrainingStep lesson, float margin) {
    this.gold = lesson.gold();
    this.margin = margin;
    corners.add(new Corner(gold, 1));
  }

  /** Where it stands under the lesson's weights. */
  public Standing measure(TrainingStep lesson) {
    corners.removeIf(corner -> corner.mass <= 0);
    int[] rival = lesson.withCost(margin).best();
    if (corners.stream().noneMatch(corner -> Arrays.equals(corner.path, rival))) {
      corners.add(new Corner(rival, 0));
    }
    Labellings scores = lesson.labellings();
    double golden = scores.score(gold);
    double mean = 0;
    double loss = 0;
    for (Corner corner : corners) {
      corner.excess =
          scores.score(corner.path) + margin * lesson.target().cost(corner.path) - golden;
      mean += corner.mass * corner.excess;
      loss = Math.max(loss, corner.excess);
    }
    float weight = lesson.target().weight();
    return new Standing(weight * loss, weight * (loss - mean));
  }

  /**
   * Moves mass from the least offending labelling to the worst, as far as raises the dual, and
   * returns where it stood before.
   *
   * @param penalty the factor on half the squared weights, beside the summed loss
   */
  public Standing step(TrainingStep lesson, double penalty) {
    Standing before = measure(lesson);
    Comparator<Corner> byExcess = Comparator.comparingDouble(corner -> corner.excess);
    Corner worst = Collections.max(corners, byExcess);
    Corner least = corners.stream().filter(corner -> corner.mass > 0).min(byExcess).orElseThrow();
    if (worst.excess > least.excess) {
      Gradient direction = lesson.difference(least.path, worst.path);
      double c = lesson.target().weight() / penalty;
      double mass =
          Math.min(
              least.mass,
              (worst.excess - least.excess) / (c * Math.max(0, direction.squaredLength())));
      least.mass -= mass;
      worst.mass += mass;
      lesson.move(direction, (float) (c * mass));
    }
    return before;
  }
}
