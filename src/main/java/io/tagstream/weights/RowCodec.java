package io.tagstream.weights;

import io.tagstream.math.Pages;
import java.io.IOException;
import java.util.Objects;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/**
 * The stored form of a table: each row's cells that are not zero, whatever its layout in memory. An
 * instance reads one table, a row at a time.
 */
final class RowCodec {
  private static final int MAX_PLANES = 8;

  private final long steps;
  private final long bytesAtMost;
  private final int size;
  private final int[] labels;
  private final float[] values;
  private int rowsRead;
  private long key;
  private long lastUpdate;
  private int planes;
  private int cells;

  private RowCodec(long steps, long bytesAtMost, int size, int labelCount) {
    this.steps = steps;
    this.bytesAtMost = bytesAtMost;
    this.size = size;
    this.labels = new int[labelCount];
    this.values = new float[labelCount * MAX_PLANES];
  }

  static void writeStart(Encoder out, long steps, long bytesAtMost, int size) throws IOException {
    out.writeLong(steps);
    out.writeLong(bytesAtMost);
    out.writeInt(size);
  }

  /** Writes so many planes of a learner's row. The buffer is for {@link RowTable#usedCells}. */
  static void write(
      Encoder out, long key, RowTable rows, int row, int planes, long steps, int[] used)
      throws IOException {
    float[] table = rows.page(row);
    int count = rows.usedCells(row, planes, used);
    int capacity = rows.capacity(row);
    out.writeLong(RowTable.storedKey(key));
    out.writeLong(steps - Row.lastUpdate(table, row));
    out.writeInt(planes);
    out.writeInt(count);
    for (int i = 0; i != count; i++) {
      out.writeInt(Row.label(table, row, used[i]));
    }
    for (int i = 0; i != count; i++) {
      for (int plane = 0; plane != planes; plane++) {
        out.writeFloat(table[Pages.offset(row) + plane * capacity + used[i]]);
      }
    }
  }

  static RowCodec open(Decoder in, int labels) throws IOException {
    return new RowCodec(
        Objects.checkIndex(in.readLong(), Row.MAX_STEPS), in.readLong(), in.readInt(), labels);
  }

  /** Reads the next row, or returns false after the last. */
  boolean next(Decoder in) throws IOException {
    if (rowsRead++ >= size) {
      return false;
    }
    key = in.readLong();
    lastUpdate = steps - Objects.checkIndex(in.readLong(), steps + 1);
    planes = Objects.checkIndex(in.readInt() - 1, MAX_PLANES) + 1;
    cells = Objects.checkIndex(in.readInt(), labels.length + 1);
    for (int cell = 0; cell != cells; cell++) {
      labels[cell] = Objects.checkIndex(in.readInt(), labels.length);
    }
    for (int i = 0; i != cells * planes; i++) {
      values[i] = in.readFloat();
    }
    return true;
  }

  /** Adds the row that has just been read to a learner's table. */
  void addTo(RowTable rows) {
    int row = rows.add(key, cells, planes);
    float[] table = rows.page(row);
    Row.setLastUpdate(table, row, lastUpdate);
    for (int cell = 0; cell != cells; cell++) {
      int at = Row.weightAt(table, row, labels[cell]);
      for (int plane = 0; plane != planes; plane++) {
        table[at + plane * rows.capacity(row)] = value(cell, plane);
      }
    }
  }

  long steps() {
    return steps;
  }

  long bytesAtMost() {
    return bytesAtMost;
  }

  long key() {
    return key;
  }

  long lastUpdate() {
    return lastUpdate;
  }

  int planes() {
    return planes;
  }

  int cells() {
    return cells;
  }

  int label(int cell) {
    return labels[cell];
  }

  float value(int cell, int plane) {
    return values[cell * planes + plane];
  }
}
