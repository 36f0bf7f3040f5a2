package io.tagstream.model.training;

import io.tagstream.features.FeatureScales;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.weights.WeightTable;

/**
 * Keeps a model's weights and scales within the setting {@code memory}. Sizes are computed from
 * what rows hold, not from the heap, so every run prunes the same rows at the same step.
 */
record MemoryBudget(long bytes) {
  // Counting and pruning each take a pass over the table, so both leave headroom.
  private static final double FULL = 0.9;
  private static final double KEPT = 0.7;

  /** A table holds at most 8 GiB, with its gaps and what one step adds. */
  private static final long MAX_MEGABYTES = 7_000;

  static MemoryBudget of(ModelSettings settings) {
    return new MemoryBudget(Math.min(settings.integer("memory"), MAX_MEGABYTES) << 20);
  }

  /** What is left after something else has taken its part. */
  MemoryBudget less(long taken) {
    return taken == 0 ? this : new MemoryBudget(bytes - taken);
  }

  void enforce(WeightTable table, FeatureScales scales) {
    if (table.bytesAtMost() + scales.bytes() > bytes
        && table.recountBytes() + scales.bytes() > FULL * bytes) {
      do {
        scales.retain(table::has);
        double share = KEPT * bytes / (table.bytesAtMost() + scales.bytes());
        table.shrink((long) (Math.min(1, share) * table.bytesAtMost()));
        scales.retain(table::has);
      } while (table.bytesAtMost() + scales.bytes() > FULL * bytes);
    }
  }
}
