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
 * Notices when the feed has changed its mind about a type: a span type, or a label that marks no
 * span. Each type that the model guesses in an example is confirmed there or overruled by a rival,
 * and a cumulative sum weighs a run of the latter against the type's own record.
 *
 * <p>A type goes by the number of its first label.
 */
final class LabelShiftDetector {
  /** How often a type that has changed is taken to be overruled. */
  private static final double CHANGED_RATE = 0.8;

  private static final double LEAST_USUAL_RATE = 0.05;
  private static final int MEMORY = 200;

  /** How much surer than of its usual mistakes a model is taken to be of what has changed. */
  private static final double BOLDER = 3;

  // Evidence is a log-likelihood ratio, in which one clear case counts for nearly 3.
  private static final double SUSPECT = 5;
  private static final double EXCHANGED = 18;
  private static final double ABANDONED = 36;

  // A rival that the model gets right was only new to it. O is right in almost every example.
  private static final double RIVAL_RIGHT = 0.7;
  private static final double OUTSIDE_RIGHT = 0.05;

  /** What a case takes away in which some third type is given. */
  private static final double STRAY = 0.7;

  private static final int UNSEEN = -1;

  private final List<Doubt> doubts = new ArrayList<>();
  private Labels labels = new Labels(List.of());
  private int[] types = new int[0];
  private int outside = UNSEEN;

  // Moves slowly from the start, or the mistakes of a change would become the usual ones.

  private double usualLead = 1;

  private static final class Doubt {
    int cases = 1;
    double usualRate = CHANGED_RATE;
    int rival;
    double evidence;
    long since;

    void weigh(boolean overruled, int by, double boldness, double weight, long number) {
      double usual = Math.min(Math.max(usualRate, LEAST_USUAL_RATE), CHANGED_RATE);
      if (overruled && evidence == 0) {
        rival = by;
        since = number;
      }
      if (overruled && by == rival) {
        evidence =
            Math.max(
                0, evidence + weight * Math.min(boldness, StrictMath.log(CHANGED_RATE / usual)));
      } else if (evidence > 0) {
        ease(weight * (overruled ? STRAY : -StrictMath.log(1 - CHANGED_RATE)));
      }
      if (evidence < SUSPECT) {
        cases = Math.min(cases + 1, MEMORY);
        usualRate += ((overruled ? 1 : 0) - usualRate) / cases;
      }
    }

    void ease(double amount) {
      evidence = Math.max(0, evidence - amount);
    }
  }

  void useLabels(Labels all) {
    labels = all;
    List<String> names = all.names().stream().map(label -> LabelShift.typeOf(label, all)).toList();
    types = names.stream().mapToInt(names::indexOf).toArray();
    outside = labels.number(SpanLabel.OUTSIDE_LABEL);
    while (doubts.size() < types.length) {
      doubts.add(new Doubt());
    }
  }

  /** Weighs the guess that the model made before it learned the example with this number. */
  @Nullable LabelShift observe(TrainingStep lesson, Target target, long number) {
    int[] guess = lesson.guess();
    double boldness = boldness(lesson.lead(guess));
    int[] given = givenByGuessedType(guess, target);
    double weight = Math.min(target.weight(), 1);
    LabelShift verdict = null;
    for (int type = 0; type < given.length; type++) {
      Doubt doubt = doubts.get(type);
      if (doubt.evidence > 0 && given[doubt.rival] == doubt.rival) {
        doubt.ease(weight * (doubt.rival == outside ? OUTSIDE_RIGHT : RIVAL_RIGHT));
      }
      if (given[type] != UNSEEN && type != outside) {
        doubt.weigh(given[type] != type, given[type], boldness, weight, number);
        verdict = verdict == null ? judge(type) : verdict;
      }
    }
    return verdict;
  }

  /**
   * The evidence in how sure the model was of a wrong guess, with leads taken as exponential. Its
   * own mistakes are close calls, so a feed of nothing but corrections overrules nothing.
   */
  private double boldness(double lead) {
    if (lead <= 0) {
      return 0;
    }
    double times = lead / usualLead;
    if (isCalm()) {

      usualLead += (lead - usualLead) / MEMORY;
    }
    return times * (1 - 1 / BOLDER) - StrictMath.log(BOLDER);
  }

  /** Whether no type is under suspicion. */
  boolean isCalm() {
    for (Doubt doubt : doubts) {
      if (doubt.evidence >= SUSPECT) {
        return false;
      }
    }
    return true;
  }

  /** For each type guessed: itself if it is right at any item, or else the first given for it. */
  private int[] givenByGuessedType(int[] guess, Target target) {
    int[] given = new int[types.length];
    Arrays.fill(given, UNSEEN);
    for (int item = 0; item < guess.length; item++) {
      int label = target.labels()[item];
      int guessed = types[target.label(guess[item])];
      if (label >= 0 && types[label] == guessed) {
        given[guessed] = guessed;
      } else if (given[guessed] == UNSEEN && !target.allows(item, guess[item])) {
        given[guessed] = types[label];
      }
    }
    return given;
  }

  private @Nullable LabelShift judge(int type) {
    Doubt doubt = doubts.get(type);
    Doubt other = doubts.get(doubt.rival);
    if (other.rival == type
        && Math.min(doubt.evidence, other.evidence) >= SUSPECT
        && doubt.evidence + other.evidence >= EXCHANGED) {
      doubt.evidence = 0;
      other.evidence = 0;
      return new LabelShift(
          name(type), name(doubt.rival), true, Math.min(doubt.since, other.since));
    }
    if (doubt.evidence >= ABANDONED) {
      // The rival may yet turn out to have changed too.
      doubt.evidence = SUSPECT;
      return new LabelShift(name(type), name(doubt.rival), false, doubt.since);
    }
    return null;
  }

  private String name(int type) {
    return LabelShift.typeOf(labels.name(type), labels);
  }

  void write(Encoder out) throws IOException {

    out.writeDouble(usualLead);
    out.writeInt(doubts.size());
    for (Doubt doubt : doubts) {
      out.writeInt(doubt.cases);
      out.writeDouble(doubt.usualRate);
      out.writeInt(doubt.rival);
      out.writeDouble(doubt.evidence);
      out.writeLong(doubt.since);
    }
  }

  static LabelShiftDetector read(Decoder in) throws IOException {
    LabelShiftDetector overruling = new LabelShiftDetector();

    overruling.usualLead = in.readDouble();
    for (int left = in.readInt(); left > 0; left--) {
      Doubt doubt = new Doubt();
      doubt.cases = in.readInt();
      doubt.usualRate = in.readDouble();
      doubt.rival = in.readInt();
      doubt.evidence = in.readDouble();
      doubt.since = in.readLong();
      overruling.doubts.add(doubt);
    }
    return overruling;
  }
}
