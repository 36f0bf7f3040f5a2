package io.tagstream.weights;

import io.tagstream.math.VectorMath;
import java.io.IOException;
import java.util.BitSet;
import org.apache.avro.io.Decoder;
import org.jspecify.annotations.Nullable;

/**
 * A tagger's copy of the weights, without the optimiser's state. It changes only by taking the rows
 * of a later version. Threads may read together while it does not.
 *
 * <p>The table holds only averages, so scoring reads nothing else. The cells whose averages still
 * move are also kept as they were published, and each version averages them anew.
 */
public final class ReplicaWeights {
  private final Averaging averaging;
  private final PublishedRows moving;
  private RowTable rows;
  private @Nullable ReplicaWeights hidden;

  private ReplicaWeights(Averaging averaging, RowTable rows, PublishedRows moving) {
    this.averaging = averaging;
    this.rows = rows;
    this.moving = moving;
  }

  /** Reads a whole table. */
  public static ReplicaWeights read(Decoder in, Averaging averaging, int labels, int hiddenUnits)
      throws IOException {
    RowCodec stored = RowCodec.open(in, labels);
    PublishedRows moving = new PublishedRows(labels, stored.steps());
    ReplicaWeights weights =
        new ReplicaWeights(averaging, new RowTable(RowTable.Use.SERVING, labels), moving);
    PublishedRows latest = new PublishedRows(labels, stored.steps());
    while (stored.next(in)) {
      int row = latest.add(stored);
      latest.setServedAt(row, weights.rows.add(stored.key(), stored.cells(), 1));
      weights.serve(latest);
      latest.clear();
    }
    moving.trim();
    weights.hidden = hiddenUnits == 0 ? null : read(in, averaging, hiddenUnits, 0);
    return weights;
  }

  /** It takes the time and memory of the whole table. */
  public ReplicaWeights copy() {
    ReplicaWeights copy = new ReplicaWeights(averaging, new RowTable(rows), moving.copy());
    copy.hidden = hidden == null ? null : hidden.copy();
    return copy;
  }

  /** Takes the rows that changed in the next version. */
  public void apply(PublishedRows changes) {
    if (VectorMath.pad(changes.labels()) != rows.stride() || rows.hasManyGaps()) {
      layOut(changes.labels());
    }
    BitSet replaced = new BitSet();
    for (int row = 0; row != changes.end(); row = changes.next(row)) {
      int before = rows.find(changes.key(row));
      replaced.set(before / Row.HEADER);
      changes.setServedAt(row, rows.renew(changes.key(row), before, changes.cells(row)));
    }
    moving.retain(
        row ->
            !replaced.get(moving.servedAt(row) / Row.HEADER)
                && average(moving, row, changes.steps()));
    serve(changes);
    moving.trim();
    if (hidden != null) {
      hidden.apply(changes.hidden());
    }
  }

  /** Writes rows to the places that they have been given, and keeps what will move. */
  private void serve(PublishedRows published) {
    for (int row = 0; row != published.end(); row = published.next(row)) {
      if (average(published, row, published.steps())) {
        moving.addMovingCells(published, row);
      }
    }
  }

  /** Moves the rows to a new table. The moving ones must then be averaged anew. */
  private void layOut(int labels) {
    for (int row = 0; row != moving.end(); row = moving.next(row)) {
      // A placeholder, as the new table would drop a cell whose average is zero for now.
      int served = moving.servedAt(row);
      moving.forEachCell(row, (label, weight, distance) -> set(served, label, 1));
    }
    rows = rows.moveRows(labels);
    for (int row = 0; row != moving.end(); row = moving.next(row)) {
      moving.setServedAt(row, rows.find(moving.key(row)));
    }
  }

  /** Serves a row's average as of a step, and returns whether that still moves. */
  private boolean average(PublishedRows published, int row, long steps) {
    float decay = averaging.decay(published.lastUpdate(row), steps);
    int served = published.servedAt(row);
    published.forEachCell(
        row, (label, weight, distance) -> set(served, label, weight - distance * decay));
    return decay != 0;
  }

  private void set(int served, int label, float weight) {
    float[] page = rows.page(served);
    page[Row.weightAt(page, served, label)] = weight;
  }

  /** The weights that are served, valid until the next {@link #apply}. */
  public StoredWeights averaged() {
    return new RowWeights(
        rows, hidden == null ? null : new HiddenLayer(hidden.moving.labels(), hidden.averaged()));
  }
}
