package io.tagstream.weights;

import io.tagstream.features.Features;
import io.tagstream.math.Scratch;
import io.tagstream.math.VectorMath;

/**
 * A table's rows read as weights: their first plane as it is, or a learner's averaged as of a step.
 */
record RowWeights(RowTable rows, Averaging averaging, long steps) implements StoredWeights {
  RowWeights(RowTable rows) {
    this(rows, Averaging.NONE, 0);
  }

  @Override
  public void addRow(long key, float value, float[] scores, int at) {
    int row = rows.find(key);
    if (row != Row.ABSENT) {
      Row.addTo(rows.floats(), row, decay(row), value, scores, at);
    }
  }

  @Override
  public void addTemplates(
      Features features, int first, float[] scores, int labels, Scratch scratch) {
    int width = features.templates() - first;
    int[] found = rows.findAll(features, first, scratch);
    int start = RowTable.firstRun(width);
    int end = start + features.items() * width;
    if (averaging == Averaging.NONE) {
      for (int run = start, at = 0; run != end; run += width, at += rows.stride()) {
        addRun(found, run, run + width, scores, at);
      }
      return;
    }
    float[] decays = scratch.floats(end);
    for (int i = start; i < end; i++) {
      decays[i] = found[i] == Row.ABSENT ? 0 : decay(found[i]);
    }
    for (int run = start, at = 0; run != end; run += width, at += rows.stride()) {
      addAveragedRun(found, decays, run, run + width, scores, at);
    }
  }

  /** Dense rows are summed in registers, and the sparse rows between them one by one. */
  private void addRun(int[] found, int start, int end, float[] scores, int at) {
    float[] table = rows.floats();
    for (int i = start; i != end; ) {
      if (Row.isDense(found[i])) {
        i = VectorMath.addRows(scores, at, table, found, i, end, rows.stride());
      } else {
        Row.addTo(table, found[i++], 0, 1, scores, at);
      }
    }
  }

  private void addAveragedRun(
      int[] found, float[] decays, int start, int end, float[] scores, int at) {
    float[] table = rows.floats();
    for (int i = start; i != end; ) {
      if (Row.isDense(found[i])) {
        i = VectorMath.addAverages(scores, at, table, found, decays, i, end, rows.stride());
      } else {
        Row.addTo(table, found[i], decays[i++], 1, scores, at);
      }
    }
  }

  @Override
  public int size() {
    return rows.size();
  }

  @Override
  public void forEach(CellVisitor visitor) {
    int[] used = new int[rows.stride() + 1];
    rows.forEach(
        (key, row) -> {
          float decay = decay(row);
          int count = Row.usedCells(rows.floats(), row, Row.planes(rows.floats(), row), used);
          for (int i = 0; i < count; i++) {
            visitor.visit(
                key,
                Row.label(rows.floats(), row, used[i]),
                Row.average(rows.floats(), row, used[i], decay));
          }
        });
  }

  private float decay(int row) {
    return averaging == Averaging.NONE
        ? 0
        : averaging.decay(Row.lastUpdate(rows.floats(), row), steps);
  }
}
