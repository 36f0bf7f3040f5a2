package io.tagstream.math;

import java.util.Arrays;

/**
 * {@code exp(score - shift)} for a square matrix of padded rows, and the transpose of that. A step
 * of learning changes few label-to-label scores, so an instance that is used again redoes only the
 * rows that differ. The bits are the same either way.
 */
public final class Exponentials {
  private final float[] forward;
  private final float[] backward;

  /** The scores that it was last made from; empty if it is for one use. */
  private final float[] scores;

  private int size;
  private float shift;

  Exponentials(float[] forward, float[] backward, float[] scores) {
    this.forward = forward;
    this.backward = backward;
    this.scores = scores;
  }

  Exponentials update(float[] matrix, int newSize) {
    int stride = VectorMath.pad(newSize);
    float max = VectorMath.max(matrix, 0, newSize * stride);
    // Any shift would do, but the bits that stored models learn depend on this one.
    float newShift = newSize % 16 == 0 ? max : Math.max(max, 0);
    boolean comparable = newSize == size && newShift == shift;
    if (newSize != size) {
      Arrays.fill(backward, 0, newSize * stride, 0);
    }
    size = newSize;
    shift = newShift;
    for (int row = 0, at = 0; row < size; row++, at += stride) {
      if (!comparable || !Arrays.equals(matrix, at, at + stride, scores, at, at + stride)) {
        updateRow(matrix, row, stride);
      }
    }
    return this;
  }

  private void updateRow(float[] matrix, int row, int stride) {
    int at = row * stride;
    if (scores.length > 0) {
      System.arraycopy(matrix, at, scores, at, stride);
    }
    VectorMath.exp(forward, at, matrix, at, shift, stride);
    for (int column = 0; column < size; column++) {
      backward[column * stride + row] = forward[at + column];
    }
  }

  public float[] forward() {
    return forward;
  }

  /** The transpose. */
  public float[] backward() {
    return backward;
  }

  public float shift() {
    return shift;
  }
}
