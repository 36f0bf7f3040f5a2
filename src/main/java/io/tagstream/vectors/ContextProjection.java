package io.tagstream.vectors;

import static java.util.Objects.requireNonNull;

import io.tagstream.data.Hashing;
import io.tagstream.data.Limits;
import io.tagstream.math.VectorMath;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Turns {@link ContextCounts} into word vectors. A word's vector is the square root of each
 * context's share of its neighbours, centred, projected and made unit length. The projection is
 * random, and fixed by each context's id, so the axes stay where they are as the counts grow.
 */
public final class ContextProjection {
  private static final long SEED = Hashing.of("context projection");

  private static final int DIMENSIONS = 128;

  /** So many of the commonest words are contexts of their own. All others count as one. */
  private static final int CONTEXT_WORDS = 400;

  /** The vector of a word that was seen less often is mostly noise, and does harm. */
  private static final int MIN_COUNT = 4;

  private static final int OTHER = -1;
  private static final int PLACES = ContextCounts.OFFSETS.length;

  private final ContextCounts counts;

  /**
   * By word id, for the common words, {@link WordIds#END} and {@link #OTHER}: each place's
   * direction.
   */
  private final Map<Integer, float[]> directions = new HashMap<>();

  /** A word's pairs, and how often it was seen. */
  private record Word(int from, int to, long count) {}

  private ContextProjection(ContextCounts counts) {
    this.counts = counts;
  }

  /** The vectors of the commonest words, as many as fit in so many bytes. */
  public static WordVectors vectors(ContextCounts counts, long maxBytes) {
    return new ContextProjection(counts).project(maxBytes);
  }

  private WordVectors project(long maxBytes) {
    List<Word> words =
        commonestWords(Math.min(maxBytes / (DIMENSIONS + Long.BYTES), Limits.VECTOR_WORDS));
    if (words.size() < 2) {
      return WordVectors.NONE;
    }
    words.stream().limit(CONTEXT_WORDS).forEach(word -> addDirections(counts.word(word.from)));
    addDirections(WordIds.END);
    addDirections(OTHER);
    words.sort(Comparator.comparingInt(Word::from));
    float[] vectors = new float[words.size() * DIMENSIONS];
    float[] mean = new float[DIMENSIONS];
    for (int row = 0; row < words.size(); row++) {
      addContexts(words.get(row), vectors, row * DIMENSIONS);
      VectorMath.add(mean, 0, vectors, row * DIMENSIONS, 1f / words.size(), DIMENSIONS);
    }
    byte[] values = new byte[vectors.length];
    for (int at = 0; at < vectors.length; at += DIMENSIONS) {
      VectorMath.add(vectors, at, mean, 0, -1, DIMENSIONS);
      VectorMath.normalise(vectors, at, DIMENSIONS);
      for (int i = at; i < at + DIMENSIONS; i++) {
        values[i] = WordVectors.quantise(vectors[i]);
      }
    }
    return new WordVectors(
        DIMENSIONS, words.stream().mapToLong(word -> counts.wordKey(word.from)).toArray(), values);
  }

  private List<Word> commonestWords(long limit) {
    List<Word> words = new ArrayList<>();
    for (int from = 0, to = 0; from < counts.size(); from = to) {
      long neighbours = 0;
      for (; to < counts.size() && counts.word(to) == counts.word(from); to++) {
        neighbours += counts.count(to);
      }
      if (neighbours >= (long) MIN_COUNT * PLACES) {
        words.add(new Word(from, to, neighbours / PLACES));
      }
    }
    words.sort(Comparator.comparingLong(word -> -word.count));
    return new ArrayList<>(words.subList(0, (int) Math.min(words.size(), limit)));
  }

  private void addDirections(int context) {
    float[] signs = new float[PLACES * DIMENSIONS];
    for (int i = 0; i < signs.length; i++) {
      signs[i] = Hashing.row(Hashing.row(SEED, context), i) < 0 ? -1 : 1;
    }
    directions.put(context, signs);
  }

  private void addContexts(Word word, float[] vectors, int at) {
    long[] others = new long[PLACES];
    for (int pair = word.from; pair < word.to; pair++) {
      float[] signs = directions.get(counts.neighbour(pair));
      if (signs == null) {
        others[counts.place(pair)] += counts.count(pair);
      } else {
        addContext(
            signs, counts.place(pair), (double) counts.count(pair) / word.count, vectors, at);
      }
    }
    for (int place = 0; place < PLACES; place++) {
      addContext(
          requireNonNull(directions.get(OTHER)),
          place,
          (double) others[place] / word.count,
          vectors,
          at);
    }
  }

  private void addContext(float[] signs, int place, double share, float[] vectors, int at) {
    float amount = (float) Math.sqrt(share / Math.abs(ContextCounts.OFFSETS[place]));
    VectorMath.add(vectors, at, signs, place * DIMENSIONS, amount, DIMENSIONS);
  }
}
