package io.tagstream.learning;

import io.tagstream.data.Hashing;
import io.tagstream.inference.Labellings;
import io.tagstream.math.VectorMath;

/**
 * Tells a label's hidden states apart while they are learned. They start with equal weights, and
 * equal gradients would keep them equal for ever. So each run of one label is taken to pass through
 * its states in order: firmly at first, and later only to settle close calls.
 */
public final class SymmetryBreaker {
  public static final SymmetryBreaker NONE = new SymmetryBreaker(0, 0);

  private static final int FIRM_STEPS = 100;
  private static final float FIRM = 1000;
  private static final float GENTLE = 0.5f;
  private static final int CHANCES = 1024;

  private final float strength;
  private final long seed;

  private SymmetryBreaker(float strength, long seed) {
    this.strength = strength;
    this.seed = seed;
  }

  /** For a model that has taken so many steps. */
  public static SymmetryBreaker at(long step, long seed) {
    return new SymmetryBreaker(step < FIRM_STEPS ? FIRM : GENTLE, Hashing.mix(seed, step));
  }

  /** The scores by which to fill in the hidden states; the same ones if there are none. */
  Labellings addTo(Labellings scores, Target target) {
    int hidden = target.hidden();
    if (hidden == 1 || strength == 0) {
      return scores;
    }
    int[] favoured = places(target.labels(), hidden);
    float[] row = new float[VectorMath.pad(target.states())];
    return scores.plus(
        item -> {
          for (int state = 0; state < target.states(); state++) {
            // Chance parts the states that no run is long enough to reach.
            long chance = Hashing.draw(seed, (long) item * hidden + state % hidden, CHANCES);
            row[state] =
                GENTLE * chance / CHANCES + (state % hidden == favoured[item] ? strength : 0);
          }
          return row;
        },
        1);
  }

  /** In which of so many equal parts of its run each item lies. */
  private static int[] places(int[] labels, int parts) {
    int[] places = new int[labels.length];
    int start = 0;
    for (int end = 1; end <= labels.length; end++) {
      if (end == labels.length || labels[end] != labels[start]) {
        for (int item = start; item < end; item++) {
          places[item] = (item - start) * parts / (end - start);
        }
        start = end;
      }
    }
    return places;
  }
}
