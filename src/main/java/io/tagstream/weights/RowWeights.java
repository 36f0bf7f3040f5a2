package io.tagstream.weights;

import io.tagstream.features.Features;
import io.tagstream.math.RowGather;
import io.tagstream.math.VectorMath;

/** A table's rows read as weights: averaged as of a step, or with no averaging as they stand. */
record RowWeights(RowMap rows, Averaging averaging, long steps) implements Weights {
  @Override
  public void addRow(long key, float value, float[] scores, int at) {
    float[] row = rows.get(key);
    if (row != rows.absent()) {
      Row.addTo(row, decay(row), value, scores, at);
    }
  }

  @Override
  public void addRows(Features features, float[] scores, int labels) {
    int stride = VectorMath.pad(labels);
    int items = features.items();
    int end = features.gridSize();
    RowGather picks = features.picks();
    picks.over(
        rows.find(features.grid(), end, picks.indices()), end, items, averaging != Averaging.NONE);
    Row.describeDense(picks, stride);
    for (int i = 0; picks.areDecayed() && i < end; i++) {
      picks.decays()[i] = decay(picks.row(i));
    }
    for (int item = 0; item < items; item++) {
      int at = item * stride;
      // Runs of dense rows are summed in registers, and the sparse rows between them one by one.
      for (int i = VectorMath.addRows(scores, at, picks, item, labels);
          i < end;
          i = VectorMath.addRows(scores, at, picks, i + items, labels)) {
        Row.addTo(picks.row(i), picks.areDecayed() ? picks.decays()[i] : 0, 1, scores, at);
      }
    }
    picks.release();
    for (int loose = end; loose < features.count(); loose++) {
      addRow(features.key(loose), features.value(loose), scores, features.item(loose) * stride);
    }
  }

  private float decay(float[] row) {
    return averaging == Averaging.NONE ? 0 : averaging.decay(Row.touched(row), steps);
  }
}
