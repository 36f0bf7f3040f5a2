package io.tagstream.math;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Work arrays for one learn or predict call at a time, reused so that they stay in cache. */
public final class Scratch {
  private static final int MAX_POOLED = 1 << 18;
  private static final int POOL_SIZE = 32;

  private final float[][] pool = new float[POOL_SIZE][0];
  private float[] temporary = {};
  private final int[][] ints = new int[2][0];
  private int used;
  private @Nullable Exponentials exponentials;
  private boolean exponentialsInUse;
  private CostMeter meter = CostMeter.NONE;

  /** The most that is kept when many arrays of this size are asked for. */
  public static long pooledBytes(long arrayBytes) {
    return POOL_SIZE * Math.min(arrayBytes, (long) MAX_POOLED * Float.BYTES) * 3 / 2;
  }

  /** Makes every array available for reuse. */
  public Scratch reset() {
    used = 0;
    exponentialsInUse = false;
    meter = CostMeter.NONE;
    return this;
  }

  /** For costs that only show during the call. */
  public CostMeter meter() {
    return meter;
  }

  /** Until the next reset. */
  public void setMeter(CostMeter meter) {
    this.meter = meter;
  }

  /** An array of at least this length, with undefined contents. */
  public float[] floats(int length) {
    if (length > MAX_POOLED || used == pool.length) {
      return new float[length];
    }
    if (pool[used].length < length) {
      pool[used] = new float[length + length / 2];
    }
    return pool[used++];
  }

  /** The same, valid only until this method is next called. */
  public float[] temporary(int length) {
    if (length > temporary.length) {
      if (length > MAX_POOLED) {
        return new float[length];
      }
      temporary = new float[length + length / 2];
    }
    return temporary;
  }

  /** The same of integers, of which there are two arrays. */
  public int[] temporaryInts(int which, int length) {
    int[] array = length <= ints[which].length ? ints[which] : new int[length + length / 2];
    ints[which] = length > MAX_POOLED ? ints[which] : array;
    return array;
  }

  /** An array that starts with this many zeros. */
  public float[] zeros(int length) {
    float[] floats = floats(length);
    Arrays.fill(floats, 0, length, 0f);
    return floats;
  }

  /** An array that starts with a copy of the given values. */
  public float[] copy(float[] values, int length) {
    float[] floats = floats(length);
    System.arraycopy(values, 0, floats, 0, length);
    return floats;
  }

  /**
   * The exponentials of a square matrix. The first after a reset build on those from before it, for
   * which up to 3 MiB are kept.
   */
  public Exponentials exponentials(float[] matrix, int size) {
    int length = size * VectorMath.pad(size);
    if (exponentialsInUse || length > MAX_POOLED) {
      return new Exponentials(floats(length), floats(length), new float[0]).update(matrix, size);
    }
    if (exponentials == null || exponentials.forward().length < length) {
      exponentials = new Exponentials(new float[length], new float[length], new float[length]);
    }
    exponentialsInUse = true;
    return exponentials.update(matrix, size);
  }
}
