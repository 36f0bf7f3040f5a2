package io.tagstream.weights;

import io.tagstream.features.Features;

/** A table's rows read as weights: averaged as of a step, or with no averaging as they stand. */
record RowWeights(RowMap rows, Averaging averaging, long steps) implements Weights {
  @Override
  public void addRow(long key, float value, float[] scores, int at) {
    add(rows.get(key), value, scores, at);
  }

  @Override
  public void addRows(Features features, float[] scores, int stride) {
    int items = features.items();
    int end = features.gridSize();
    int[] slots = features.slots();
    float[][] bySlot = rows.find(features.grid(), end, slots);
    boolean inRegisters = averaging == Averaging.NONE;
    for (int item = 0; inRegisters && item < items; item++) {
      int next = item;
      while ((next = Row.addFull(bySlot, slots, next, end, items, scores, item * stride, stride))
          < end) {
        add(bySlot[slots[next]], 1, scores, item * stride);
        next += items;
      }
    }
    for (int first = 0; !inRegisters && first < end; first += items) {
      for (int item = 0; item < items; item++) {
        add(bySlot[slots[first + item]], 1, scores, item * stride);
      }
    }
    for (int loose = end; loose < features.count(); loose++) {
      addRow(features.key(loose), features.value(loose), scores, features.item(loose) * stride);
    }
  }

  private void add(float[] row, float value, float[] scores, int at) {
    if (row == rows.absent()) {
      return;
    }
    float decay = averaging == Averaging.NONE ? 0 : averaging.decay(Row.touched(row), steps);
    if (decay == 0) {
      Row.addTo(row, value, scores, at);
    } else {
      Row.addTo(row, decay, value, scores, at);
    }
  }
}
