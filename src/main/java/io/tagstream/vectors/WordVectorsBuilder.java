package io.tagstream.vectors;

import io.tagstream.data.Hashing;
import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import io.tagstream.math.VectorMath;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a compact table of vectors that come one at a time, the commonest words first. Each is made
 * unit length, reduced to its principal components, and made unit length again. A word that comes
 * twice keeps its first vector.
 */
public final class WordVectorsBuilder {
  private static final int DIMENSIONS = 64;

  /** The principal components are those of so many first words. */
  private static final int SAMPLE = 50_000;

  private static final int ROWS_PER_CHUNK = 1 << 14;

  private final LongStream.Builder keys = LongStream.builder();
  private final List<float[]> sample = new ArrayList<>();
  private final List<byte[]> chunks = new ArrayList<>();
  private @Nullable PrincipalComponents projection;
  private int rows;

  /** All vectors must have the same number of dimensions. One of length 0 is left out. */
  public void add(String word, float[] vector) {
    double squares = 0;
    for (float value : vector) {
      squares += (double) value * value;
    }
    if (squares == 0) {
      return;
    }
    Limits.check(rows + 1, Limits.VECTOR_WORDS, "words with vectors");
    float[] unit = new float[vector.length];
    double factor = 1 / Math.sqrt(squares);
    for (int i = 0; i < unit.length; i++) {
      unit[i] = (float) (vector[i] * factor);
    }
    keys.add(Hashing.of(word));
    if (projection != null) {
      store(projection, unit);
    } else if (sample.add(unit) && sample.size() == SAMPLE) {
      fitProjection();
    }
  }

  private PrincipalComponents fitProjection() {
    if (sample.size() < 2) {
      throw new Refusal("a table needs the vectors of at least two words");
    }
    PrincipalComponents fitted = new PrincipalComponents(sample, DIMENSIONS);
    sample.forEach(vector -> store(fitted, vector));
    sample.clear();
    projection = fitted;
    return fitted;
  }

  private void store(PrincipalComponents fitted, float[] vector) {
    int dimensions = fitted.components();
    if (rows % ROWS_PER_CHUNK == 0) {
      chunks.add(new byte[ROWS_PER_CHUNK * dimensions]);
    }
    float[] projected = fitted.project(vector);
    VectorMath.normalise(projected, 0, dimensions);
    for (int i = 0; i < dimensions; i++) {
      chunks.get(rows / ROWS_PER_CHUNK)[rows % ROWS_PER_CHUNK * dimensions + i] =
          WordVectors.quantise(projected[i]);
    }
    rows++;
  }

  public WordVectors build() {
    int dimensions = (projection == null ? fitProjection() : projection).components();
    long[] given = keys.build().toArray();
    long[] sorted = given.clone();
    Arrays.sort(sorted);
    int distinct = 0;
    for (long key : sorted) {
      if (distinct == 0 || key != sorted[distinct - 1]) {
        sorted[distinct++] = key;
      }
    }
    byte[] values = new byte[distinct * dimensions];
    for (int row = given.length - 1; row >= 0; row--) {
      int to = Arrays.binarySearch(sorted, 0, distinct, given[row]) * dimensions;
      System.arraycopy(
          chunks.get(row / ROWS_PER_CHUNK),
          row % ROWS_PER_CHUNK * dimensions,
          values,
          to,
          dimensions);
    }
    return new WordVectors(dimensions, Arrays.copyOf(sorted, distinct), values);
  }
}
