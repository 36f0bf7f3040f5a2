package io.tagstream.weights;

import static java.util.Objects.requireNonNull;

import io.tagstream.data.WriteScope;
import io.tagstream.features.DenseBlock;
import io.tagstream.math.Matrix;
import io.tagstream.math.Pages;
import io.tagstream.math.SparseVector;
import io.tagstream.math.VectorMath;
import java.io.IOException;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import java.util.stream.LongStream;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * A learner's weights with their lazy average. A row is allocated on its first update, and an
 * update takes time only for the labels that it names. Threads may read together while nothing
 * writes.
 *
 * <p>The rows that lead into a {@link HiddenLayer} have a column for each unit, not for each label.
 * So they lie in a table within this one, which is averaged, pruned and written along with it.
 */
public final class WeightTable {

  /** A step on a whole dense row, in vectors, is quicker than one on this share of its cells. */
  private static final int MAX_CELLS_PER_DELTA = 12;

  private final Averaging averaging;
  private final int hiddenUnits;
  private final @Nullable WeightTable hidden;
  private RowTable rows;
  private long steps;
  private long bytesAtMost;
  private long publishedAt = -1;
  private LongStream.Builder changed = LongStream.builder();

  public WeightTable(Averaging averaging, int labels) {
    this(averaging, labels, 0);
  }

  public WeightTable(Averaging averaging, int labels, int hiddenUnits) {
    this(
        averaging,
        new RowTable(RowTable.Use.LEARNING, labels),
        0,
        hiddenUnits,
        hiddenUnits == 0 ? null : new WeightTable(averaging, hiddenUnits));
  }

  private WeightTable(
      Averaging averaging,
      RowTable rows,
      long steps,
      int hiddenUnits,
      @Nullable WeightTable hidden) {
    this.averaging = averaging;
    this.hiddenUnits = hiddenUnits;
    this.hidden = hidden;
    this.rows = rows;
    this.steps = steps;
  }

  /** The part of a key that a table keeps. */
  public static long storedKey(long key) {
    return RowTable.storedKey(key);
  }

  /** The number of rows. */
  public int size() {
    return rows.size();
  }

  public long steps() {
    return steps;
  }

  /** The table of the rows that lead into the hidden layer, which there must be. */
  public WeightTable hidden() {
    return requireNonNull(hidden);
  }

  private @Nullable HiddenLayer hiddenLayer(Function<WeightTable, StoredWeights> view) {
    return hidden == null ? null : new HiddenLayer(hiddenUnits, view.apply(hidden));
  }

  /** Makes room for more labels. */
  public void widen(int labels) {
    RowSizes before = rows.sizes();
    if (VectorMath.pad(labels) != rows.stride()) {
      rows = rows.moveRows(labels);
    }
    if (!rows.sizes().equals(before)) {
      recountBytes();
    }
  }

  /** The weights that learning moves. */
  public StoredWeights current() {
    return new RowWeights(rows, hiddenLayer(WeightTable::current));
  }

  /** The weights that are served, valid until the table next changes. */
  public StoredWeights averaged() {
    return new RowWeights(rows, averaging, steps, hiddenLayer(WeightTable::averaged));
  }

  /** A copy of {@link #averaged}, which scores to the same bits faster. */
  public StoredWeights frozen() {
    RowTable copy = new RowTable(RowTable.Use.SERVING, rows.stride());
    int[] used = new int[rows.stride()];
    rows.forEach(
        (key, row) -> {
          float[] table = rows.page(row);
          float decay = decay(row);
          int count = rows.usedCells(row, decay == 0 ? 1 : 2, used);
          int averaged = copy.add(key, count, 1);
          for (int i = 0; i != count; i++) {
            int at = Row.weightAt(copy.page(averaged), averaged, Row.label(table, row, used[i]));
            copy.page(averaged)[at] = Row.average(table, row, used[i], decay);
          }
        });
    return new RowWeights(copy, hiddenLayer(WeightTable::frozen));
  }

  /** Updates one row by {@code factor} times the deltas, as part of the current step. */
  public void update(long key, float factor, SparseVector deltas, Optimiser optimiser) {
    int row = rowForUpdate(key, deltas, optimiser);
    float[] table = rows.page(row);
    int capacity = Row.capacity(table, row);
    int newCells = 0;
    for (int i = 0; i != deltas.size(); i++) {
      int at = Row.weightAt(table, row, deltas.labels()[i]);
      newCells += table[at] == 0 ? 1 : 0;
      float weight = optimiser.next(table, at, capacity, deltas.amounts()[i] * factor, steps + 1);
      table[at + capacity] += weight - table[at];
      table[at] = weight;
    }
    bytesAtMost += (long) newCells * RowSizes.cellBytesAtMost(optimiser.planes());
  }

  /** The same for so many rows, and quicker than one by one. */
  public void update(
      IntToLongFunction keys, int count, float factor, SparseVector deltas, Optimiser optimiser) {
    boolean whole =
        optimiser.stepsWholeRows() && rows.stride() <= MAX_CELLS_PER_DELTA * deltas.size();
    float[] padded = new float[whole ? rows.stride() : 0];
    for (int i = 0; whole && i != deltas.size(); i++) {
      padded[deltas.labels()[i]] = deltas.amounts()[i];
    }

    for (int i = 0; i < count; i++) {
      long key = keys.applyAsLong(i);
      int row = rows.find(key);
      if (whole && row != Row.ABSENT && Row.isDense(row)) {
        countNewCells(row, deltas, optimiser);
        optimiser.nextForAll(rows.page(row), row, touch(key, row), padded, 0, factor);
      } else {
        update(key, factor, deltas, optimiser);
      }
    }
  }

  private void countNewCells(int denseRow, SparseVector deltas, Optimiser optimiser) {
    int newCells = 0;
    for (int i = 0; i != deltas.size(); i++) {
      newCells += rows.page(denseRow)[Pages.offset(denseRow) + deltas.labels()[i]] == 0 ? 1 : 0;
    }
    bytesAtMost += (long) newCells * RowSizes.cellBytesAtMost(optimiser.planes());
  }

  /** The same for each of a dense block's rows, by a matrix whose padding must be zero. */
  public void update(DenseBlock.Kind block, float factor, Matrix deltas, Optimiser optimiser) {
    updateRows(block::key, rows.index().findAll(block), factor, deltas, optimiser);
  }

  /** The same for the rows of these keys, which must differ. */
  public void update(long[] keys, float factor, Matrix deltas, Optimiser optimiser) {
    updateRows(
        i -> keys[i], rows.index().findAll(i -> keys[i], keys.length), factor, deltas, optimiser);
  }

  private void updateRows(
      IntToLongFunction keys, int[] found, float factor, Matrix deltas, Optimiser optimiser) {
    for (int i = 0; i < found.length; i++) {
      long key = keys.applyAsLong(i);
      if (!optimiser.stepsWholeRows()) {
        update(key, factor, deltas.row(i), optimiser);
        continue;
      }
      int row = found[i];
      if (row == Row.ABSENT) {
        bytesAtMost += rows.sizes().bytesAtMost(rows.sizes().width(), optimiser.planes());
        row = addRow(key, rows.stride(), optimiser);
      } else if (!Row.isDense(row)) {
        row = rows.grow(key, row, used -> rows.stride());
      }
      optimiser.nextForAll(
          rows.page(row), row, touch(key, row), deltas.arrays()[i], deltas.rows()[i], factor);
    }
  }

  /** Forgets every weight. {@link WriteScope#CHANGES} cannot express that, so tracking stops. */
  public void clear() {
    rows = new RowTable(RowTable.Use.LEARNING, rows.stride());
    steps = 0;
    bytesAtMost = 0;
    if (hidden != null) {
      hidden.clear();
    }

    stopTrackingChanges();
  }

  /**
   * Moves one row's average at once, as part of the current step, and most in the cells that have
   * been updated least. Its weights move by {@code permanentShare} of that, and the rest decays as
   * the average follows them.
   */
  public void shiftAverage(
      long key, float factor, SparseVector deltas, Optimiser optimiser, float permanentShare) {
    int row = rowForUpdate(key, deltas, optimiser);
    float[] table = rows.page(row);
    int capacity = Row.capacity(table, row);
    for (int i = 0; i < deltas.size(); i++) {
      int at = Row.weightAt(table, row, deltas.labels()[i]);
      bytesAtMost += table[at] == 0 ? RowSizes.cellBytesAtMost(optimiser.planes()) : 0;
      float amount = deltas.amounts()[i] * factor * optimiser.correctionRate(table, at, capacity);
      table[at + capacity] -= (1 - permanentShare) * amount;
      table[at] += permanentShare * amount;
      optimiser.restartFromWeight(table, at, capacity, steps);
    }
  }

  /** The key's row, with room for the deltas' labels and its distances brought up to date. */
  private int rowForUpdate(long key, SparseVector deltas, Optimiser optimiser) {
    int row = rows.find(key);
    if (row == Row.ABSENT) {
      return addRow(key, deltas.size(), optimiser);
    }
    if (!Row.isDense(row)) {
      row = withRoom(key, row, deltas.labels());
    }
    float decay = touch(key, row);
    if (decay != 1) {
      Row.decayDistance(rows.page(row), row, decay);
    }
    return row;
  }

  private int addRow(long key, int cells, Optimiser optimiser) {
    int row = rows.add(key, cells, optimiser.planes());
    Row.setLastUpdate(rows.page(row), row, steps);
    bytesAtMost += rows.sizes().bytesAtMost(0, optimiser.planes());
    if (tracksChanges()) {
      changed.add(key);
    }
    return row;
  }

  /** A sparse row, or a larger copy of it, with room for these labels. */
  private int withRoom(long key, int row, int[] labels) {
    boolean fits = true;
    int lacking = 0;
    for (int label : labels) {
      int cell = Row.findOrAddCell(rows.page(row), row, label);
      // A copy drops the cells that hold nothing, so those need room in it too.
      lacking += cell < 0 || rows.page(row)[Pages.offset(row) + cell] == 0 ? 1 : 0;
      fits &= cell >= 0;
    }
    int added = lacking;
    return fits
        ? row
        : rows.grow(key, row, used -> Math.max(RowSizes.withSpare(used), used + added));
  }

  /** Notes that a row changes in this step, and returns the decay that its distances are due. */
  private float touch(long key, int row) {
    long lastUpdate = Row.lastUpdate(rows.page(row), row);
    if (lastUpdate < publishedAt) {
      changed.add(key);
    }
    Row.setLastUpdate(rows.page(row), row, steps);
    return lastUpdate < steps ? averaging.decay(lastUpdate, steps) : 1;
  }

  /** Ends the current step: the average moves once. */
  public void completeStep() {
    steps++;
    if (rows.hasManyGaps()) {
      rows = rows.moveRows(rows.stride());
    }
    if (hidden != null) {
      hidden.completeStep();
    }
  }

  public boolean has(long key) {
    return rows.find(key) != Row.ABSENT || (hidden != null && hidden.has(key));
  }

  /** A bound on a learner's rows, which each update raises by the most that it can cost. */
  public long bytesAtMost() {
    return bytesAtMost + (hidden == null ? 0 : hidden.bytesAtMost);
  }

  /** Makes the bound tight, and returns it. */
  public long recountBytes() {
    bytesAtMost = 0;
    rows.forEach((key, row) -> bytesAtMost += rows.bytesAtMost(row));
    if (hidden != null) {
      hidden.recountBytes();
    }
    return bytesAtMost();
  }

  /**
   * Prunes rows, and the same share of a hidden layer's. {@link WriteScope#CHANGES} cannot express
   * that, so tracking stops.
   */
  public void shrink(long bytes) {
    long forHidden = 0;
    if (hidden != null) {
      forHidden = (long) ((double) bytes / bytesAtMost() * hidden.bytesAtMost);
      hidden.shrink(forHidden);
    }
    rows = Pruning.keep(rows, bytes - forHidden);
    recountBytes();
    stopTrackingChanges();
  }

  /** Sets both a weight and its average. The weight must have been updated before. */
  public void overwrite(long key, int label, float weight, Optimiser optimiser) {
    int row = rows.find(key);
    float[] table = rows.page(row);
    int at = Row.weightAt(table, row, label);
    table[at] = weight;
    table[at + Row.capacity(table, row)] = 0;
    optimiser.restartFromWeight(table, at, Row.capacity(table, row), steps);
  }

  /** Starts the next set of {@link WriteScope#CHANGES}. Until the first call none are kept. */
  public void markPublished() {
    publishedAt = steps;
    changed = LongStream.builder();
    if (hidden != null) {
      hidden.markPublished();
    }
  }

  /** Tracks no changes until {@link #markPublished} is next called. */
  public void stopTrackingChanges() {
    markPublished();
    publishedAt = -1;
    if (hidden != null) {
      hidden.stopTrackingChanges();
    }
  }

  public boolean tracksChanges() {
    return publishedAt >= 0;
  }

  /** Writes the table. After {@link WriteScope#CHANGES}, {@link #markPublished} must come next. */
  public void write(Encoder out, WriteScope scope) throws IOException {
    int[] used = new int[rows.stride()];
    RowTable.Visitor<IOException> writer =
        (key, row) -> {
          int served = decay(row) == 0 ? 1 : 2;
          RowCodec.write(
              out,
              key,
              rows,
              row,
              scope == WriteScope.LEARNER ? rows.planes(row) : served,
              steps,
              used);
        };
    if (scope == WriteScope.CHANGES) {
      long[] keys = changed.build().toArray();
      RowCodec.writeStart(out, steps, bytesAtMost, keys.length);
      for (long key : keys) {
        writer.visit(key, rows.find(key));
      }
    } else {
      RowCodec.writeStart(out, steps, bytesAtMost, rows.size());
      rows.forEach(writer);
    }
    if (hidden != null) {
      hidden.write(out, scope);
    }
  }

  /** Reads a table that was written for {@link WriteScope#LEARNER}. */
  public static WeightTable read(Decoder in, Averaging averaging, int labels, int hiddenUnits)
      throws IOException {
    RowCodec stored = RowCodec.open(in, labels);
    RowTable rows = new RowTable(RowTable.Use.LEARNING, labels);
    while (stored.next(in)) {
      stored.addTo(rows);
    }
    WeightTable hidden = hiddenUnits == 0 ? null : read(in, averaging, hiddenUnits, 0);
    WeightTable table = new WeightTable(averaging, rows, stored.steps(), hiddenUnits, hidden);
    table.bytesAtMost = stored.bytesAtMost();
    return table;
  }

  private float decay(int row) {
    return averaging.decay(Row.lastUpdate(rows.page(row), row), steps);
  }
}
