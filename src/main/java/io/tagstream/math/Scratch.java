package io.tagstream.math;

import java.util.Arrays;

/** Work arrays for one learn or predict call at a time, reused so that they stay in cache. */
public final class Scratch {
  private static final int MAX_KEPT_FLOATS = 1 << 18;

  private final float[][] kept = new float[32][0];
  private int used;

  /** Takes back every array handed out. */
  public Scratch reset() {
    used = 0;
    return this;
  }

  /** An array of at least this length, holding anything. */
  public float[] floats(int length) {
    if (length > MAX_KEPT_FLOATS || used == kept.length) {
      return new float[length];
    }
    if (kept[used].length < length) {
      kept[used] = new float[length + length / 2];
    }
    return kept[used++];
  }

  /** An array that starts with this many zeros. */
  public float[] zeros(int length) {
    float[] floats = floats(length);
    Arrays.fill(floats, 0, length, 0f);
    return floats;
  }

  /** An array that starts like the given one. */
  public float[] copy(float[] values, int length) {
    float[] floats = floats(length);
    System.arraycopy(values, 0, floats, 0, length);
    return floats;
  }
}
