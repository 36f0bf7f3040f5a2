package io.tagstream.weights;

import io.tagstream.data.WriteScope;
import io.tagstream.math.SparseVector;
import io.tagstream.math.VectorMath;
import java.io.IOException;
import java.util.stream.LongStream;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/**
 * A learner's weights with their lazy average. A row is allocated on its first update, and an
 * update takes time only for the labels that it names. Threads may read together while nothing
 * writes.
 */
public final class WeightTable {
  private static final int MAX_ROWS_FROZEN_DENSE = 200_000;

  private final Averaging averaging;
  private RowMap rows;
  private long steps;
  private long bytesAtMost;
  private long publishedAt = -1;
  private LongStream.Builder changed = LongStream.builder();

  public WeightTable(Averaging averaging, int labels) {
    this(averaging, new RowMap(0, VectorMath.pad(labels)), 0);
  }

  private WeightTable(Averaging averaging, RowMap rows, long steps) {
    this.averaging = averaging;
    this.rows = rows;
    this.steps = steps;
  }

  /** The part of a key that a table keeps. */
  public static long storedKey(long key) {
    return Row.storedKey(key);
  }

  /** The number of rows. */
  public int size() {
    return rows.size();
  }

  public long steps() {
    return steps;
  }

  /** Makes room for more labels. */
  public void widen(int labels) {
    RowMap wider = rows.withStride(VectorMath.pad(labels));
    if (wider != rows) {
      rows = wider;
      recountBytes();
    }
  }

  /** The weights that learning moves. */
  public StoredWeights current() {
    return new RowWeights(rows, Averaging.NONE, steps);
  }

  /** The weights that are served, valid until the table next changes. */
  public StoredWeights averaged() {
    return new RowWeights(rows, averaging, steps);
  }

  /** A copy of {@link #averaged}, which scores to the same bits faster. */
  public StoredWeights frozen() {
    RowMap copy = new RowMap(rows.size(), rows.stride());
    // Narrow dense rows are summed without a branch, which is worth their memory in a small table.
    boolean dense = rows.stride() <= 2 * VectorMath.BLOCK && rows.size() <= MAX_ROWS_FROZEN_DENSE;
    rows.forEach(row -> copy.put(Row.averaged(row, decay(row), rows.stride(), dense)));
    return new RowWeights(copy, Averaging.NONE, steps);
  }

  /** Updates one row by {@code factor} times the deltas, as part of the current step. */
  public void update(long key, float factor, SparseVector deltas, Optimiser optimiser) {
    float[] row = rowForUpdate(key, deltas, optimiser);
    for (int i = 0; i < deltas.size(); i++) {
      int label = deltas.labels()[i];
      int cell = Row.findOrAddCell(row, label);
      if (cell < 0) {
        row = Row.reshape(row, rows.stride(), true);
        rows.put(row);
        cell = Row.findOrAddCell(row, label);
      }
      int capacity = Row.capacity(row);
      int at = Row.plane(row, Row.WEIGHT) + cell;
      bytesAtMost += row[at] == 0 ? Row.cellBytesAtMost(optimiser.planes()) : 0;
      float weight = optimiser.next(row, at, capacity, deltas.amounts()[i] * factor, steps + 1);
      row[at + capacity] += weight - row[at];
      row[at] = weight;
    }
  }

  /** The same, but quicker, for deltas that name each of the first labels in order. */
  public void updateDense(long key, float factor, SparseVector deltas, Optimiser optimiser) {
    if (!optimiser.stepsWholeRows()) {
      update(key, factor, deltas, optimiser);
      return;
    }
    bytesAtMost += has(key) ? 0 : Row.bytesAtMost(rows.stride(), rows.stride(), optimiser.planes());
    float[] row = rowForUpdate(key, deltas, optimiser);
    if (!Row.isDense(row)) {
      row = Row.asDense(row, rows.stride());
      rows.put(row);
    }
    optimiser.nextForAll(row, deltas.amounts(), factor);
  }

  /** Forgets every weight. {@link WriteScope#CHANGES} cannot express that, so tracking stops. */
  public void clear() {
    rows = new RowMap(0, rows.stride());
    steps = 0;
    bytesAtMost = 0;
    stopTrackingChanges();
  }

  /**
   * Moves one row's average at once, as part of the current step, and most in the cells that have
   * been updated least. Its weights move by {@code permanentShare} of that, and the rest decays as
   * the average follows them.
   */
  public void shiftAverage(
      long key, float factor, SparseVector deltas, Optimiser optimiser, float permanentShare) {
    float[] row = rowForUpdate(key, deltas, optimiser);
    for (int i = 0; i < deltas.size(); i++) {
      int label = deltas.labels()[i];
      if (Row.findOrAddCell(row, label) < 0) {
        row = Row.reshape(row, rows.stride(), true);
        rows.put(row);
      }
      int capacity = Row.capacity(row);
      int at = Row.plane(row, Row.WEIGHT) + Row.findOrAddCell(row, label);
      bytesAtMost += row[at] == 0 ? Row.cellBytesAtMost(optimiser.planes()) : 0;
      float amount = deltas.amounts()[i] * factor * optimiser.correctionRate(row, at, capacity);
      row[at + capacity] -= (1 - permanentShare) * amount;
      row[at] += permanentShare * amount;
      optimiser.restartFromWeight(row, at, capacity, steps);
    }
  }

  /** The key's row, with its distance brought up to date. */
  private float[] rowForUpdate(long key, SparseVector deltas, Optimiser optimiser) {
    float[] row = rows.get(key);
    long lastUpdate = row == rows.absent() ? -1 : Row.lastUpdate(row);
    if (row == rows.absent()) {
      row = Row.allocate(key, deltas.size(), rows.stride(), optimiser.planes());
      rows.put(row);
      bytesAtMost += Row.bytesAtMost(0, rows.stride(), optimiser.planes());
    } else if (lastUpdate < steps) {
      Row.decayDistance(row, averaging.decay(lastUpdate, steps));
    }
    if (lastUpdate < publishedAt) {
      changed.add(key);
    }
    Row.setLastUpdate(row, steps);
    return row;
  }

  /** Ends the current step: the average moves once. */
  public void completeStep() {
    steps++;
  }

  public boolean has(long key) {
    return rows.get(key) != rows.absent();
  }

  /** A bound on a learner's rows, which each update raises by the most that it can cost. */
  public long bytesAtMost() {
    return bytesAtMost;
  }

  /** Makes the bound tight, and returns it. */
  public long recountBytes() {
    bytesAtMost = 0;
    rows.forEach(row -> bytesAtMost += Row.bytesAtMost(row, rows.stride()));
    return bytesAtMost;
  }

  /** Prunes rows. {@link WriteScope#CHANGES} cannot express that, so tracking stops. */
  public void shrink(long bytes) {
    rows = Pruning.keep(rows, bytes);
    recountBytes();
    stopTrackingChanges();
  }

  /** Sets both a weight and its average. The weight must have been updated before. */
  public void overwrite(long key, int label, float weight, Optimiser optimiser) {
    float[] row = rows.get(key);
    int at = Row.plane(row, Row.WEIGHT) + Row.findOrAddCell(row, label);
    row[at] = weight;
    row[at + Row.capacity(row)] = 0;
    optimiser.restartFromWeight(row, at, Row.capacity(row), steps);
  }

  /** Starts the next set of {@link WriteScope#CHANGES}. Until the first call none are kept. */
  public void markPublished() {
    publishedAt = steps;
    changed = LongStream.builder();
  }

  /** Tracks no changes until {@link #markPublished} is next called. */
  public void stopTrackingChanges() {
    markPublished();
    publishedAt = -1;
  }

  public boolean tracksChanges() {
    return publishedAt >= 0;
  }

  /** Writes the table. After {@link WriteScope#CHANGES}, {@link #markPublished} must come next. */
  public void write(Encoder out, WriteScope scope) throws IOException {
    RowMap chosen = rows;
    if (scope == WriteScope.CHANGES) {
      long[] keys = changed.build().toArray();
      chosen = new RowMap(keys.length, rows.stride());
      for (long key : keys) {
        chosen.put(rows.get(key));
      }
    }
    out.writeLong(steps);
    out.writeLong(bytesAtMost);
    out.writeInt(chosen.size());
    chosen.forEach(
        row -> {
          int served = decay(row) == 0 ? 1 : 2;
          RowCodec.write(out, row, scope == WriteScope.LEARNER ? Row.planes(row) : served, steps);
        });
  }

  /** Reads a table that was written for {@link WriteScope#LEARNER}. */
  public static WeightTable read(Decoder in, Averaging averaging, int labels) throws IOException {
    RowCodec.Table stored = RowCodec.readTable(in, labels);
    WeightTable table = new WeightTable(averaging, stored.rows(), stored.steps());
    table.bytesAtMost = stored.bytesAtMost();
    return table;
  }

  private float decay(float[] row) {
    return averaging.decay(Row.lastUpdate(row), steps);
  }
}
