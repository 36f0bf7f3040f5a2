package io.tagstream.weights;

import static java.util.Objects.requireNonNull;

import io.tagstream.data.Extent;
import java.io.IOException;
import java.util.stream.LongStream;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/**
 * A model's weights with their lazy average. A row is allocated on its first update, and an update
 * costs by the labels it names. Threads may read together while nothing writes.
 */
public final class WeightTable {
  private final Averaging averaging;
  private final RowMap rows;
  private long steps;
  private long publishedAt = -1;
  private LongStream.Builder changed = LongStream.builder();

  /** Receives weights one at a time. */
  public interface CellVisitor {
    void visit(long key, int label, float weight);
  }

  public WeightTable(Averaging averaging) {
    this(averaging, new RowMap(0), 0);
  }

  private WeightTable(Averaging averaging, RowMap rows, long steps) {
    this.averaging = averaging;
    this.rows = rows;
    this.steps = steps;
  }

  /** The number of rows. */
  public int size() {
    return rows.size();
  }

  public long steps() {
    return steps;
  }

  /** The weights that learning moves. */
  public Weights current() {
    return new CurrentWeights(rows);
  }

  /** The weights that are served. */
  public Weights averaged() {
    return (key, value, scores, at) -> {
      float[] row = rows.get(key);
      if (row != null) {
        float decay = decay(row);
        if (decay == 0) {
          Row.addTo(row, value, scores, at);
        } else {
          Row.addTo(row, decay, value, scores, at);
        }
      }
    };
  }

  /** A compact copy of {@link #averaged}, which scores to the same bits faster. */
  public Weights frozen() {
    RowMap copy = new RowMap(rows.size());
    rows.forEach((key, row) -> copy.put(key, Row.averaged(row, decay(row))));
    return new CurrentWeights(copy);
  }

  /** Moves one row by {@code factor} times the gains, as part of the step under way. */
  public void update(long key, float factor, Gains gains, Optimiser optimiser) {
    float[] row = open(key, gains, optimiser);
    for (int i = 0; i < gains.size(); i++) {
      int label = gains.labels()[i];
      int cell = Row.claim(row, label);
      if (cell < 0) {
        row = Row.grow(row, label);
        rows.put(key, row);
        cell = Row.claim(row, label);
      }
      int capacity = Row.capacity(row);
      int at = Row.plane(row, Row.WEIGHT) + cell;
      float weight = optimiser.next(row, at, capacity, gains.amounts()[i] * factor, steps + 1);
      row[at + capacity] += weight - row[at];
      row[at] = weight;
    }
  }

  /** The key's row, with its distance brought up to date. */
  private float[] open(long key, Gains gains, Optimiser optimiser) {
    float[] row = rows.get(key);
    long touched = row == null ? -1 : Row.touched(row);
    if (row == null) {
      int lastLabel = 0;
      for (int label : gains.labels()) {
        lastLabel = Math.max(lastLabel, label);
      }
      row = Row.allocate(gains.size(), lastLabel, optimiser.planes());
      rows.put(key, row);
    } else if (touched < steps) {
      Row.decayDistance(row, averaging.decay(touched, steps));
    }
    if (touched < publishedAt) {
      changed.add(key);
    }
    Row.setTouched(row, steps);
    return row;
  }

  /** Ends the step under way: the average moves once. */
  public void completeStep() {
    steps++;
  }

  /** Sets both a weight and its average. The weight must have been updated before. */
  public void overwrite(long key, int label, float weight, Optimiser optimiser) {
    float[] row = requireNonNull(rows.get(key));
    int at = Row.plane(row, Row.WEIGHT) + Row.claim(row, label);
    row[at] = weight;
    row[at + Row.capacity(row)] = 0;
    optimiser.adopt(row, at, Row.capacity(row), steps);
  }

  /**
   * Visits the average of every weight that has been updated. Keys may differ in their lowest bit.
   */
  public void forEach(CellVisitor visitor) {
    rows.forEach(
        (key, row) -> {
          float decay = decay(row);
          for (int cell : Row.usedCells(row, Row.planes(row))) {
            visitor.visit(key, Row.label(row, cell), Row.average(row, cell, decay));
          }
        });
  }

  /** Starts the next set of {@link Extent#CHANGES}. Until the first call none are kept. */
  public void markPublished() {
    publishedAt = steps;
    changed = LongStream.builder();
  }

  /** Writes the table. After {@link Extent#CHANGES}, {@link #markPublished} must come next. */
  public void write(Encoder out, Extent extent) throws IOException {
    RowMap chosen = rows;
    if (extent == Extent.CHANGES) {
      long[] keys = changed.build().toArray();
      chosen = new RowMap(keys.length);
      for (long key : keys) {
        chosen.put(key, requireNonNull(rows.get(key)));
      }
    }
    out.writeLong(steps);
    out.writeInt(chosen.size());
    chosen.forEach(
        (key, row) -> {
          int served = decay(row) == 0 ? 1 : 2;
          out.writeLong(key);
          RowCodec.write(out, row, extent == Extent.LEARNER ? Row.planes(row) : served, steps);
        });
  }

  public static WeightTable read(Decoder in, Averaging averaging, int labels) throws IOException {
    long steps = in.readLong();
    int size = in.readInt();
    RowMap rows = new RowMap(size);
    RowCodec codec = new RowCodec(labels);
    for (int i = 0; i < size; i++) {
      rows.put(in.readLong(), codec.read(in, steps));
    }
    return new WeightTable(averaging, rows, steps);
  }

  /** Catches up with a table that was read from {@link Extent#CHANGES}. */
  public void apply(WeightTable changes) {
    rows.putAll(changes.rows);
    steps = changes.steps;
  }

  private float decay(float[] row) {
    return averaging.decay(Row.touched(row), steps);
  }

  private record CurrentWeights(RowMap rows) implements Weights {
    @Override
    public void addRow(long key, float value, float[] scores, int at) {
      float[] row = rows.get(key);
      if (row != null) {
        Row.addTo(row, value, scores, at);
      }
    }
  }
}
