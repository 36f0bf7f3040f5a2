package io.tagstream.weights;

import io.tagstream.features.DenseBlock;
import io.tagstream.features.Features;
import io.tagstream.math.Scratch;
import io.tagstream.math.VectorMath;

/** Read-only weights: a row of numbers, one per label, for each feature key. */
public interface Weights {
  /** Adds {@code value} times the key's row to the padded row of scores that starts {@code at}. */
  void addRow(long key, float value, float[] scores, int at);

  /** The same for a row of label-to-label weights. */
  default void addPairRow(long key, float[] scores, int at) {
    addRow(key, 1, scores, at);
  }

  /** Adds every feature's row to its item's padded row of scores. */
  default void addRows(Features features, float[] scores, int labels) {
    int stride = VectorMath.pad(labels);
    for (int i = 0; i < features.count(); i++) {
      addRow(features.key(i), features.value(i), scores, features.item(i) * stride);
    }
  }

  /** The rows of a dense block as one matrix of padded rows, times the block's scale. */
  default float[] matrix(DenseBlock.Kind block, int labels, Scratch scratch) {
    int stride = VectorMath.pad(labels);
    float[] matrix = scratch.zeros(block.dimensions() * stride);
    for (int dimension = 0; dimension < block.dimensions(); dimension++) {
      addRow(block.key(dimension), block.scale(), matrix, dimension * stride);
    }
    return matrix;
  }
}
