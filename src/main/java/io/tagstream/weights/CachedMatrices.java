package io.tagstream.weights;

import io.tagstream.features.DenseBlock;
import io.tagstream.features.Features;
import io.tagstream.math.Scratch;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Weights that do not change, so that each dense block's matrix is gathered once. Threads may share
 * them.
 */
public final class CachedMatrices implements Weights {
  private final Weights weights;
  private final Map<DenseBlock.Kind, float[]> matrices = new ConcurrentHashMap<>();

  public CachedMatrices(Weights weights) {
    this.weights = weights;
  }

  @Override
  public void addRow(long key, float value, float[] scores, int at) {
    weights.addRow(key, value, scores, at);
  }

  @Override
  public void addPairRow(long key, float[] scores, int at) {
    weights.addPairRow(key, scores, at);
  }

  @Override
  public void addRows(Features features, float[] scores, int labels) {
    weights.addRows(features, scores, labels);
  }

  @Override
  public float[] matrix(DenseBlock.Kind block, int labels, Scratch scratch) {
    float[] matrix = matrices.get(block);
    return matrix != null
        ? matrix
        : matrices.computeIfAbsent(block, unused -> weights.matrix(block, labels, new Scratch()));
  }
}
