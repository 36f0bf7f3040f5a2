package io.tagstream.weights;

import java.io.IOException;
import org.apache.avro.io.Decoder;

/**
 * A tagger's copy of the weights, without the optimiser's state. It changes only by taking the rows
 * of a later version. Threads may read together while it does not.
 */
public final class ReplicaWeights {
  private final Averaging averaging;
  private RowMap rows;
  private long steps;

  private ReplicaWeights(Averaging averaging, RowMap rows, long steps) {
    this.averaging = averaging;
    this.rows = rows;
    this.steps = steps;
  }

  /** Reads a whole table, or the rows that have changed. */
  public static ReplicaWeights read(Decoder in, Averaging averaging, int labels)
      throws IOException {
    RowCodec.Table stored = RowCodec.readTable(in, labels);
    return new ReplicaWeights(averaging, stored.rows(), stored.steps());
  }

  /** Cheap, since a version replaces rows and never changes one. */
  public ReplicaWeights copy() {
    return new ReplicaWeights(averaging, new RowMap(rows), steps);
  }

  /** Takes the rows that changed in the next version. */
  public void apply(ReplicaWeights changes) {
    rows = rows.withStride(changes.rows.stride());
    rows.putAll(changes.rows);
    steps = changes.steps;
  }

  /** The weights that are served, valid until the next {@link #apply}. */
  public StoredWeights averaged() {
    return new RowWeights(rows, averaging, steps);
  }
}
