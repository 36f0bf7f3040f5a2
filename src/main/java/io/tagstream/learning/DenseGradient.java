package io.tagstream.learning;

import io.tagstream.features.DenseBlock;
import io.tagstream.math.Matrix;
import io.tagstream.math.Scratch;
import io.tagstream.math.SparseVector;
import io.tagstream.math.VectorMath;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * The gradient of a {@link DenseBlock}: summed over the sequence, so that each row is updated once.
 */
final class DenseGradient implements Gradient {
  /** Once one label in so many has a gradient, a pass over the whole row is the quicker. */
  private static final int WHOLE_ROW_SHARE = 6;

  private static final ThreadLocal<Scratch> BUFFERS = ThreadLocal.withInitial(Scratch::new);

  private final DenseBlock block;
  private final SparseVector[] items;
  private final int labels;

  /** Takes the deltas of each item, and last of all items together. */
  DenseGradient(DenseBlock block, SparseVector[] items, int labels) {
    this.block = block;
    this.items = items;
    this.labels = labels;
  }

  @Override
  public void forEach(float factor, Sink sink) {
    int[] moved = new int[items.length];
    int count = 0;
    BitSet used = new BitSet(labels);
    for (int item = 0; item < items.length; item++) {
      if (items[item].size() > 0 && block.start(item, items.length - 1) >= 0) {
        moved[count++] = item;
        for (int label : items[item].labels()) {
          used.set(label);
        }
      }
    }
    if (count == 0) {
      return;
    }
    DenseBlock.Kind kind = block.kind();
    boolean whole = used.cardinality() * WHOLE_ROW_SHARE >= labels;
    int[] columns = whole ? null : used.stream().toArray();
    int width = columns == null ? labels : columns.length;
    float[] sums = sums(moved, count, columns, width);
    if (columns == null) {
      sink.acceptBlock(kind, factor * kind.scale(), Matrix.of(sums, kind.dimensions(), labels));
      return;
    }
    for (int dimension = 0, at = 0;
        dimension < kind.dimensions();
        dimension++, at += VectorMath.pad(width)) {
      sink.accept(
          kind.key(dimension),
          factor * kind.scale(),
          new SparseVector(columns, Arrays.copyOfRange(sums, at, at + width)));
    }
  }

  /**
   * The items' vectors, transposed, times their deltas: a padded row for each dimension.
   *
   * @param columns the labels that have a column, in order; null for all
   */
  private float[] sums(int[] moved, int count, int @Nullable [] columns, int width) {
    int dimensions = block.kind().dimensions();
    int stride = VectorMath.pad(width);
    int length = VectorMath.pad(count);
    Scratch scratch = BUFFERS.get().reset();
    float[] transposed = scratch.floats(dimensions * length);
    float[] deltas = scratch.zeros(count * stride);
    for (int i = 0; i < count; i++) {
      int start = block.start(moved[i], items.length - 1);
      for (int dimension = 0; dimension < dimensions; dimension++) {
        transposed[dimension * length + i] = block.vectors()[start + dimension];
      }
      SparseVector item = items[moved[i]];
      for (int j = 0; j < item.size(); j++) {
        int label = item.labels()[j];
        deltas[i * stride + (columns == null ? label : Arrays.binarySearch(columns, label))] =
            item.amounts()[j];
      }
    }
    float[] sums = scratch.zeros(dimensions * stride);
    VectorMath.addProducts(sums, 0, transposed, 0, dimensions, Matrix.of(deltas, count, width));
    return sums;
  }
}
