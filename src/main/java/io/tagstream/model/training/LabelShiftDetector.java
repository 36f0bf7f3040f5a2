package io.tagstream.model.training;

import io.tagstream.data.Labels;
import io.tagstream.data.SpanLabel;
import io.tagstream.learning.Target;
import io.tagstream.learning.TrainingStep;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * Detects that the training data now labels one type as another. A type is a span type, or a label
 * that marks no span, and goes by the number of its first label.
 *
 * <p>Each type that the model predicts in an example is either confirmed by the gold labels or
 * relabelled as another type. A CUSUM test for each type compares a run of relabellings with that
 * type's usual error rate.
 */
final class LabelShiftDetector {
  /** The share of a shifted type's predictions that the test expects to be relabelled. */
  private static final double SHIFTED_RATE = 0.8;

  private static final double LEAST_USUAL_RATE = 0.05;
  private static final int WINDOW = 200;

  /** How many times the usual margin of a mistake the test expects of one caused by a shift. */
  private static final double SHIFTED_MARGIN_RATIO = 3;

  // Evidence is a log-likelihood ratio, in which one clear case counts for nearly 3.
  private static final double WARNING_THRESHOLD = 5;
  private static final double SWAP_THRESHOLD = 18;
  private static final double RENAME_THRESHOLD = 36;

  // Evidence taken away when the replacement is predicted correctly, which suggests that it was
  // only new to the model. O is correct in almost every example, so it counts for little.
  private static final double REPLACEMENT_CORRECT = 0.7;
  private static final double OUTSIDE_CORRECT = 0.05;

  /** Evidence taken away when the gold label is neither the type nor its replacement. */
  private static final double THIRD_TYPE = 0.7;

  private static final int UNSEEN = -1;

  private final List<Cusum> cusums = new ArrayList<>();
  private Labels labels = new Labels(List.of());
  private int[] types = new int[0];
  private int outside = UNSEEN;

  // The running mean margin of mistakes. It moves slowly even at first, or the mistakes that a
  // shift causes would become the usual ones.

  private double usualMargin = 1;

  /** The test for one type, with the type that its predictions are being relabelled as. */
  private static final class Cusum {
    int cases = 1;
    double usualRate = SHIFTED_RATE;
    int replacement;
    double evidence;
    long since;

    void observe(boolean relabelled, int by, double marginEvidence, double weight, long number) {
      double usual = Math.min(Math.max(usualRate, LEAST_USUAL_RATE), SHIFTED_RATE);
      if (relabelled && evidence == 0) {
        replacement = by;
        since = number;
      }
      if (relabelled && by == replacement) {
        evidence =
            Math.max(
                0,
                evidence + weight * Math.min(marginEvidence, StrictMath.log(SHIFTED_RATE / usual)));
      } else if (evidence > 0) {
        reduce(weight * (relabelled ? THIRD_TYPE : -StrictMath.log(1 - SHIFTED_RATE)));
      }
      if (evidence < WARNING_THRESHOLD) {
        cases = Math.min(cases + 1, WINDOW);
        usualRate += ((relabelled ? 1 : 0) - usualRate) / cases;
      }
    }

    void reduce(double amount) {
      evidence = Math.max(0, evidence - amount);
    }
  }

  void setLabels(Labels all) {
    labels = all;
    List<String> names = all.names().stream().map(label -> LabelShift.typeOf(label, all)).toList();
    types = names.stream().mapToInt(names::indexOf).toArray();
    outside = labels.number(SpanLabel.OUTSIDE_LABEL);
    while (cusums.size() < types.length) {
      cusums.add(new Cusum());
    }
  }

  /**
   * Takes the prediction made before the example with this number was learned, and returns a shift
   * if that completes the evidence for one.
   */
  @Nullable LabelShift observe(TrainingStep step, Target target, long number) {
    int[] predicted = step.predicted();
    double marginEvidence = marginEvidence(step.errorMargin(predicted));
    int[] given = givenByPredictedType(predicted, target);
    double weight = Math.min(target.weight(), 1);
    LabelShift shift = null;
    for (int type = 0; type < given.length; type++) {
      Cusum cusum = cusums.get(type);
      if (cusum.evidence > 0 && given[cusum.replacement] == cusum.replacement) {
        cusum.reduce(
            weight * (cusum.replacement == outside ? OUTSIDE_CORRECT : REPLACEMENT_CORRECT));
      }
      if (given[type] != UNSEEN && type != outside) {
        cusum.observe(given[type] != type, given[type], marginEvidence, weight, number);
        shift = shift == null ? detect(type) : shift;
      }
    }
    return shift;
  }

  /**
   * The log-likelihood ratio of a mistake's margin, with margins taken as exponential. Ordinary
   * mistakes have small margins, so a stream of nothing but corrections is not taken for a shift.
   */
  private double marginEvidence(double errorMargin) {
    if (errorMargin <= 0) {
      return 0;
    }
    double ratio = errorMargin / usualMargin;
    if (isStable()) {

      usualMargin += (errorMargin - usualMargin) / WINDOW;
    }
    return ratio * (1 - 1 / SHIFTED_MARGIN_RATIO) - StrictMath.log(SHIFTED_MARGIN_RATIO);
  }

  /** Whether the evidence against every type is below the warning threshold. */
  boolean isStable() {
    for (Cusum cusum : cusums) {
      if (cusum.evidence >= WARNING_THRESHOLD) {
        return false;
      }
    }
    return true;
  }

  /** For each predicted type: itself if it is right at any item, or else its first gold type. */
  private int[] givenByPredictedType(int[] predicted, Target target) {
    int[] given = new int[types.length];
    Arrays.fill(given, UNSEEN);
    for (int item = 0; item < predicted.length; item++) {
      int label = target.labels()[item];
      int predictedType = types[target.label(predicted[item])];
      if (label >= 0 && types[label] == predictedType) {
        given[predictedType] = predictedType;
      } else if (given[predictedType] == UNSEEN && !target.allows(item, predicted[item])) {
        given[predictedType] = types[label];
      }
    }
    return given;
  }

  private @Nullable LabelShift detect(int type) {
    Cusum cusum = cusums.get(type);
    Cusum other = cusums.get(cusum.replacement);
    if (other.replacement == type
        && Math.min(cusum.evidence, other.evidence) >= WARNING_THRESHOLD
        && cusum.evidence + other.evidence >= SWAP_THRESHOLD) {
      cusum.evidence = 0;
      other.evidence = 0;
      return new LabelShift(
          name(type), name(cusum.replacement), true, Math.min(cusum.since, other.since));
    }
    if (cusum.evidence >= RENAME_THRESHOLD) {
      // The shift may yet turn out to be a swap, so the warning stays.
      cusum.evidence = WARNING_THRESHOLD;
      return new LabelShift(name(type), name(cusum.replacement), false, cusum.since);
    }
    return null;
  }

  private String name(int type) {
    return LabelShift.typeOf(labels.name(type), labels);
  }

  void write(Encoder out) throws IOException {

    out.writeDouble(usualMargin);
    out.writeInt(cusums.size());
    for (Cusum cusum : cusums) {
      out.writeInt(cusum.cases);
      out.writeDouble(cusum.usualRate);
      out.writeInt(cusum.replacement);
      out.writeDouble(cusum.evidence);
      out.writeLong(cusum.since);
    }
  }

  static LabelShiftDetector read(Decoder in) throws IOException {
    LabelShiftDetector detector = new LabelShiftDetector();

    detector.usualMargin = in.readDouble();
    for (int left = in.readInt(); left > 0; left--) {
      Cusum cusum = new Cusum();
      cusum.cases = in.readInt();
      cusum.usualRate = in.readDouble();
      cusum.replacement = in.readInt();
      cusum.evidence = in.readDouble();
      cusum.since = in.readLong();
      detector.cusums.add(cusum);
    }
    return detector;
  }
}
