package io.tagstream.inference.chain;

import io.tagstream.data.Labels;
import io.tagstream.data.SpanLabel;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Set;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * Infers the tagging scheme, by counting how often gold labels violate each {@link
 * SchemeConstraint}.
 */
public final class SchemeDetector {
  /** A rule holds while at most one in this many cases violates it, to allow for noise. */
  private static final int CASES_PER_VIOLATION = 200;

  private static final SchemeConstraint[] RULES = SchemeConstraint.values();

  private final long[] cases = new long[RULES.length];
  private final long[] violations = new long[RULES.length];

  /**
   * The {@link #outcome} of each step among the known labels and the ends, or 0 until it is needed.
   */
  private byte[] outcomes = {};

  private @Nullable Labels known;

  /** Counts the transitions in a sequence's label numbers, of which a negative one is unknown. */
  public void observe(int[] path, Labels labels) {
    if (labels != known) {
      known = labels;
      outcomes = new byte[(labels.size() + 1) * (labels.size() + 1)];
    }
    int beyond = labels.size();
    for (int item = 0, previous = beyond; item <= path.length; item++) {
      int current = item == path.length ? beyond : path[item];
      int outcome = previous < 0 || current < 0 ? 0 : outcome(previous, current, labels);
      for (int rule = 0; rule < RULES.length; rule++) {
        cases[rule] += outcome >> 2 * rule & 1;
        violations[rule] += outcome >> 2 * rule + 1 & 1;
      }
      previous = current;
    }
  }

  /** Two bits for each rule: whether it applies to a step, and whether the step violates it. */
  private int outcome(int previous, int current, Labels labels) {
    int step = previous * (labels.size() + 1) + current;
    if (outcomes[step] == 0) {
      SpanLabel from = previous == labels.size() ? SpanLabel.OUTSIDE : labels.spanLabel(previous);
      SpanLabel to = current == labels.size() ? SpanLabel.OUTSIDE : labels.spanLabel(current);
      int bits = 1 << 2 * RULES.length;
      for (int rule = 0; rule < RULES.length; rule++) {
        bits |=
            ((RULES[rule].applies(from, to) ? 1 : 0) | (RULES[rule].forbids(from, to) ? 2 : 0))
                << 2 * rule;
      }
      outcomes[step] = (byte) bits;
    }
    return outcomes[step];
  }

  /** The rules that have applied at least once, and hold. */
  public Set<SchemeConstraint> satisfied() {
    Set<SchemeConstraint> satisfied = EnumSet.noneOf(SchemeConstraint.class);
    for (int rule = 0; rule < RULES.length; rule++) {
      if (cases[rule] > 0 && violations[rule] * CASES_PER_VIOLATION <= cases[rule]) {
        satisfied.add(RULES[rule]);
      }
    }
    return satisfied;
  }

  public void write(Encoder out) throws IOException {
    for (int rule = 0; rule < RULES.length; rule++) {
      out.writeLong(cases[rule]);
      out.writeLong(violations[rule]);
    }
  }

  public static SchemeDetector read(Decoder in) throws IOException {
    SchemeDetector scheme = new SchemeDetector();
    for (int rule = 0; rule < RULES.length; rule++) {
      scheme.cases[rule] = in.readLong();
      scheme.violations[rule] = in.readLong();
    }
    return scheme;
  }
}
