package io.tagstream.weights;

import java.io.IOException;
import java.util.Arrays;
import org.apache.avro.io.Decoder;

/**
 * A tagger's copy of the weights, without the optimiser's state. It changes only by taking the rows
 * of a later version. Threads may read together while it does not.
 *
 * <p>The first plane of each row is its average, so scoring reads nothing else. A row whose average
 * is still moving also keeps the learner's weights and distances, from which each version averages
 * it anew.
 */
public final class ReplicaWeights {
  private final Averaging averaging;
  private RowTable rows;
  private long steps;

  /** The rows whose averages are still moving. */
  private int[] moving = {};

  private int movingCount;

  private ReplicaWeights(Averaging averaging, RowTable rows, long steps) {
    this.averaging = averaging;
    this.rows = rows;
    this.steps = steps;
  }

  /** Reads a whole table, or the rows that have changed. */
  public static ReplicaWeights read(Decoder in, Averaging averaging, int labels)
      throws IOException {
    RowCodec.Table stored = RowCodec.read(in, RowTable.Use.SERVING, labels);
    ReplicaWeights read = new ReplicaWeights(averaging, stored.rows(), stored.steps());
    read.findMoving();
    read.average();
    return read;
  }

  /** It takes the time and memory of the whole table. */
  public ReplicaWeights copy() {
    ReplicaWeights copy = new ReplicaWeights(averaging, new RowTable(rows), steps);
    copy.moving = moving.clone();
    copy.movingCount = movingCount;
    return copy;
  }

  /** Takes the rows that changed in the next version. */
  public void apply(ReplicaWeights changes) {
    if (changes.rows.stride() != rows.stride() || rows.hasManyGaps()) {
      rows = rows.copy(changes.rows.stride());
      findMoving();
    }
    changes.rows.forEach(
        (key, changed) -> {
          int before = rows.find(key);
          int row = rows.put(key, changes.rows, changed);
          if (row != before) {
            noteIfMoving(row);
          }
        });
    steps = changes.steps;
    average();
  }

  private void findMoving() {
    movingCount = 0;
    rows.forEach((key, row) -> noteIfMoving(row));
    Arrays.sort(moving, 0, movingCount);
  }

  private void noteIfMoving(int row) {
    if (Row.planes(rows.floats(), row) > 1) {
      if (movingCount == moving.length) {
        moving = Arrays.copyOf(moving, movingCount + movingCount / 2 + 16);
      }
      moving[movingCount++] = row;
    }
  }

  private void average() {
    float[] table = rows.floats();
    int kept = 0;
    for (int i = 0; i < movingCount; i++) {
      int row = moving[i];
      // A row that has been replaced has no planes.
      if (Row.planes(table, row) > 1) {
        float decay = averaging.decay(Row.lastUpdate(table, row), steps);
        Row.writeAverage(table, row, decay);
        if (decay == 0) {
          rows.truncate(row);
        } else {
          moving[kept++] = row;
        }
      }
    }
    movingCount = kept;
  }

  /** The weights that are served, valid until the next {@link #apply}. */
  public StoredWeights averaged() {
    return new RowWeights(rows);
  }
}
