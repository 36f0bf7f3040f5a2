package io.tagstream.inference.chain;

import io.tagstream.data.Labels;
import io.tagstream.data.SpanLabel;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Set;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** Counts how well the training labels keep each {@link SchemeConstraint}. */
public final class SchemeDetector {
  /**
   * A rule holds while at most one in this many of its cases breaks it, so a slip does not lift it.
   */
  private static final int CASES_PER_SLIP = 200;

  private static final SchemeConstraint[] RULES = SchemeConstraint.values();

  private final long[] cases = new long[RULES.length];
  private final long[] slips = new long[RULES.length];

  /** Takes note of a sequence's label numbers, of which a negative one is unknown. */
  public void observe(int[] path, Labels labels) {
    for (int item = 0; item <= path.length; item++) {
      SpanLabel previous = tagAt(path, item - 1, labels);
      SpanLabel tag = tagAt(path, item, labels);
      for (int rule = 0; previous != null && tag != null && rule < RULES.length; rule++) {
        if (RULES[rule].applies(previous, tag)) {
          cases[rule]++;
          slips[rule] += RULES[rule].isKept(previous, tag) ? 0 : 1;
        }
      }
    }
  }

  private static @Nullable SpanLabel tagAt(int[] path, int item, Labels labels) {
    if (item < 0 || item == path.length) {
      return SpanLabel.OUTSIDE;
    }
    return path[item] < 0 ? null : labels.tag(path[item]);
  }

  /** The rules that have been put to the test and hold. */
  public Set<SchemeConstraint> obeyed() {
    Set<SchemeConstraint> obeyed = EnumSet.noneOf(SchemeConstraint.class);
    for (int rule = 0; rule < RULES.length; rule++) {
      if (cases[rule] > 0 && slips[rule] * CASES_PER_SLIP <= cases[rule]) {
        obeyed.add(RULES[rule]);
      }
    }
    return obeyed;
  }

  public void write(Encoder out) throws IOException {
    for (int rule = 0; rule < RULES.length; rule++) {
      out.writeLong(cases[rule]);
      out.writeLong(slips[rule]);
    }
  }

  public static SchemeDetector read(Decoder in) throws IOException {
    SchemeDetector scheme = new SchemeDetector();
    for (int rule = 0; rule < RULES.length; rule++) {
      scheme.cases[rule] = in.readLong();
      scheme.slips[rule] = in.readLong();
    }
    return scheme;
  }
}
