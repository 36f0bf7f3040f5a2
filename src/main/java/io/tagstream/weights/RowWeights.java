package io.tagstream.weights;

import io.tagstream.features.Features;
import io.tagstream.math.RowGather;
import io.tagstream.math.VectorMath;

/** A table's rows read as weights: averaged as of a step, or unaveraged. */
record RowWeights(RowMap rows, Averaging averaging, long steps) implements StoredWeights {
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
    RowGather gather = features.gather();
    gather.setTable(
        rows.find(features.grid(), end, gather.indices()), end, items, averaging != Averaging.NONE);
    Row.describeDense(gather, stride);
    for (int i = 0; gather.hasDecays() && i < end; i++) {
      gather.decays()[i] = decay(gather.row(i));
    }
    for (int item = 0; item < items; item++) {
      int at = item * stride;
      // Runs of dense rows are summed in registers, and the sparse rows between them one by one.
      for (int i = VectorMath.addRows(scores, at, gather, item, labels);
          i < end;
          i = VectorMath.addRows(scores, at, gather, i + items, labels)) {
        Row.addTo(gather.row(i), gather.hasDecays() ? gather.decays()[i] : 0, 1, scores, at);
      }
    }
    gather.release();
    for (int feature = end; feature < features.count(); feature++) {
      addRow(
          features.key(feature), features.value(feature), scores, features.item(feature) * stride);
    }
  }

  @Override
  public int size() {
    return rows.size();
  }

  @Override
  public void forEach(CellVisitor visitor) {
    rows.forEach(
        row -> {
          float decay = decay(row);
          for (int cell : Row.usedCells(row, Row.planes(row))) {
            visitor.visit(Row.key(row), Row.label(row, cell), Row.average(row, cell, decay));
          }
        });
  }

  private float decay(float[] row) {
    return averaging == Averaging.NONE ? 0 : averaging.decay(Row.lastUpdate(row), steps);
  }
}
