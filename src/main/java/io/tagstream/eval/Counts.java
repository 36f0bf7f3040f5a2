package io.tagstream.eval;

/** How many things are in the gold, how many were found, and how many of those are right. */
public record Counts(long gold, long found, long correct) {
  public static final Counts NONE = new Counts(0, 0, 0);

  public Counts plus(Counts other) {
    return new Counts(gold + other.gold, found + other.found, correct + other.correct);
  }

  public double precision() {
    return ratio(correct, found);
  }

  public double recall() {
    return ratio(correct, gold);
  }

  public double f1() {
    return ratio(2 * correct, gold + found);
  }

  static double ratio(long part, long whole) {
    return whole == 0 ? 0 : (double) part / whole;
  }
}
