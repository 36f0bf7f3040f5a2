package io.tagstream.learning;

import io.tagstream.features.DenseBlock;
import io.tagstream.math.SparseVector;
import io.tagstream.math.VectorMath;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;

/**
 * The gradient of a {@link DenseBlock}: summed over the sequence, so that each row is updated once.
 */
final class DenseGradient implements Gradient {
  /** Once one label in so many has a gradient, a pass over the whole row is the quicker. */
  private static final int WHOLE_ROW_SHARE = 6;

  private final DenseBlock.Kind kind;
  private final boolean whole;
  private final int[] labels;

  /** For each of those labels, a padded row with a sum for each dimension. */
  private final float[] sums;

  /** Takes the deltas of each item, and last of all items together. */
  DenseGradient(DenseBlock block, SparseVector[] items) {
    kind = block.kind();
    BitSet used = new BitSet();
    for (int item = 0; item < items.length; item++) {
      if (block.start(item, items.length - 1) >= 0) {
        Arrays.stream(items[item].labels()).forEach(used::set);
      }
    }
    whole = used.cardinality() * WHOLE_ROW_SHARE >= used.length();
    labels = whole ? IntStream.range(0, used.length()).toArray() : used.stream().toArray();
    int[] rows = new int[used.length()];
    for (int i = 0; i < labels.length; i++) {
      rows[labels[i]] = i;
    }
    int stride = VectorMath.pad(kind.dimensions());
    sums = new float[labels.length * stride];
    for (int item = 0; item < items.length; item++) {
      int start = block.start(item, items.length - 1);
      for (int i = 0; start >= 0 && i < items[item].size(); i++) {
        VectorMath.add(
            sums,
            rows[items[item].labels()[i]] * stride,
            block.vectors(),
            start,
            items[item].amounts()[i],
            kind.dimensions());
      }
    }
  }

  @Override
  public void forEach(float factor, Sink sink) {
    int stride = VectorMath.pad(kind.dimensions());
    SparseVector deltas = new SparseVector(labels, new float[labels.length]);
    for (int dimension = 0; labels.length > 0 && dimension < kind.dimensions(); dimension++) {
      for (int i = 0; i < labels.length; i++) {
        deltas.amounts()[i] = sums[i * stride + dimension];
      }
      if (whole) {
        sink.acceptDense(kind.key(dimension), factor * kind.scale(), deltas);
      } else {
        sink.accept(kind.key(dimension), factor * kind.scale(), deltas);
      }
    }
  }
}
