package io.tagstream.model.training;

import io.tagstream.vectors.ContextCounts;
import io.tagstream.vectors.ContextProjection;

/**
 * Learns word vectors from unlabelled text. It counts each input at once, and computes the vectors
 * anew whenever the text has grown by a fair share, so that the cost stays in proportion to the
 * text.
 */
final class VectorLearner {
  /** However large the setting {@code memory} is. */
  static final long MAX_COUNT_BYTES = 64 << 20;

  /**
   * The counts may take this share of the setting {@code memory}. The newest take as much again, at
   * most.
   */
  private static final int BUDGET_SHARE = 8;

  /** The vectors may take this share of what the counts may. */
  private static final int VECTOR_SHARE = 4;

  /** In words. Each later one is a third further. */
  private static final long FIRST_MILESTONE = 1_000;

  private final Parameters parameters;
  private final ContextCounts counts;
  private final long maxBytes;

  VectorLearner(Parameters parameters, ContextCounts counts) {
    this.parameters = parameters;
    this.counts = counts;
    this.maxBytes = countBytes(MemoryBudget.of(parameters.settings()));
  }

  private static long countBytes(MemoryBudget budget) {
    return Math.min(MAX_COUNT_BYTES, budget.bytes() / BUDGET_SHARE);
  }

  /** For the merged counts, the newest counts and the vectors. */
  static long bytesAtMost(MemoryBudget budget) {
    return 2 * countBytes(budget) + countBytes(budget) / VECTOR_SHARE;
  }

  /**
   * Counts a sequence, and returns whether the text has grown so much that examples are worth
   * learning again.
   */
  boolean observe(int[] words) {
    long before = parameters.learned.words();
    counts.add(words);
    parameters.learned.addWords(words.length);
    long milestone = FIRST_MILESTONE;
    while (milestone <= before) {
      milestone += milestone / 3;
    }
    boolean reached = parameters.learned.words() >= milestone;
    if (reached || counts.recentBytes() >= maxBytes) {
      refresh();
    }
    return reached;
  }

  /** An example is worth fresher vectors. Returns whether they have changed. */
  boolean beforeExample() {
    boolean stale = counts.recentWords() > parameters.learned.words() / 50;
    if (stale) {
      refresh();
    }
    return stale;
  }

  private void refresh() {
    counts.merge(maxBytes);
    parameters.learned.setTable(ContextProjection.vectors(counts, maxBytes / VECTOR_SHARE));
    // The vectors are part of a base.
    parameters.table.stopTrackingChanges();
  }

  long bytes() {
    return counts.bytes() + parameters.learned.table().bytes();
  }
}
