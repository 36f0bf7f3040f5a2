package io.tagstream.inference.tagset;

import io.tagstream.data.Hashing;
import io.tagstream.math.VectorMath;
import io.tagstream.weights.Weights;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The pairs of tags that have a weight for occurring together. The lesser number of each comes
 * first, and pairs are in its order. The arrays are not to be changed.
 */
public record TagPairs(int tags, int[] lesser, int[] greater) {
  /** Up to this many tags are solved exactly, however they are paired. */
  public static final int FEW = 10;

  private static final long SEED = Hashing.of("with tag");

  public static TagPairs all(int tags) {
    return of(tags, IntStream.range(0, tags * tags).filter(pair -> pair / tags < pair % tags));
  }

  /** Each tag with its parent, unless that is negative. */
  public static TagPairs forest(int tags, int[] parents) {
    return of(
        tags,
        IntStream.range(0, parents.length)
            .filter(tag -> parents[tag] >= 0)
            .map(tag -> Math.min(tag, parents[tag]) * tags + Math.max(tag, parents[tag])));
  }

  private static TagPairs of(int tags, IntStream pairs) {
    int[] sorted = pairs.sorted().toArray();
    return new TagPairs(
        tags,
        Arrays.stream(sorted).map(pair -> pair / tags).toArray(),
        Arrays.stream(sorted).map(pair -> pair % tags).toArray());
  }

  public int count() {
    return lesser.length;
  }

  /** The row that holds a pair's weight, in the column of its greater tag. */
  public long key(int pair) {
    return Hashing.mix(SEED, lesser[pair]);
  }

  /** Each pair's weight. */
  public float[] weights(Weights weights) {
    float[] found = new float[count()];
    float[] row = new float[VectorMath.pad(tags)];
    for (int pair = 0; pair < count(); pair++) {
      if (pair == 0 || lesser[pair] != lesser[pair - 1]) {
        Arrays.fill(row, 0);
        weights.addPairRow(key(pair), row, 0);
      }
      found[pair] = row[greater[pair]];
    }
    return found;
  }
}
