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

  /** Counts the transitions in a sequence's label numbers, of which a negative one is unknown. */
  public void observe(int[] path, Labels labels) {
    for (int item = 0; item <= path.length; item++) {
      SpanLabel previous = spanLabelAt(path, item - 1, labels);
      SpanLabel current = spanLabelAt(path, item, labels);
      for (int rule = 0; previous != null && current != null && rule < RULES.length; rule++) {
        if (RULES[rule].applies(previous, current)) {
          cases[rule]++;
          violations[rule] += RULES[rule].isSatisfied(previous, current) ? 0 : 1;
        }
      }
    }
  }

  private static @Nullable SpanLabel spanLabelAt(int[] path, int item, Labels labels) {
    if (item < 0 || item == path.length) {
      return SpanLabel.OUTSIDE;
    }
    return path[item] < 0 ? null : labels.spanLabel(path[item]);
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
