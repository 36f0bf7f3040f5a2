package io.tagstream.weights;

import java.io.IOException;
import java.util.Objects;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/**
 * The stored form of a table: each row's cells that are not zero, whatever its layout in memory.
 */
final class RowCodec {
  private static final int MAX_PLANES = 8;

  private final int[] cells;

  /** What {@link WeightTable#write} wrote. */
  record Table(RowTable rows, long steps, long bytesAtMost) {}

  RowCodec(int stride) {
    cells = new int[stride + 1];
  }

  void write(Encoder out, long key, float[] table, int row, int planes, long steps)
      throws IOException {
    int count = Row.usedCells(table, row, planes, cells);
    int capacity = Row.capacity(table, row);
    out.writeLong(RowTable.storedKey(key));
    out.writeLong(steps - Row.lastUpdate(table, row));
    out.writeInt(planes);
    out.writeInt(count);
    for (int i = 0; i != count; i++) {
      out.writeInt(Row.label(table, row, cells[i]));
    }
    for (int i = 0; i != count; i++) {
      for (int plane = 0; plane != planes; plane++) {
        out.writeFloat(table[row + plane * capacity + cells[i]]);
      }
    }
  }

  /** For serving, a row that has distances gets a plane before the others, for its average. */
  static Table read(Decoder in, RowTable.Use use, int labels) throws IOException {
    long steps = Objects.checkIndex(in.readLong(), Row.MAX_STEPS);
    long bytesAtMost = in.readLong();
    int size = in.readInt();
    RowCodec codec = new RowCodec(labels);
    RowTable rows = new RowTable(use, labels);
    for (int read = 0; read < size; read++) {
      codec.readRow(in, rows, use, labels, steps);
      rows.expect(size);
    }
    return new Table(rows.trim(), steps, bytesAtMost);
  }

  private void readRow(Decoder in, RowTable rows, RowTable.Use use, int labels, long steps)
      throws IOException {
    long key = in.readLong();
    long age = Objects.checkIndex(in.readLong(), steps + 1);
    int planes = Objects.checkIndex(in.readInt() - 1, MAX_PLANES) + 1;
    int count = Objects.checkIndex(in.readInt(), labels + 1);
    int first = use == RowTable.Use.SERVING && planes > 1 ? 1 : 0;
    int row = rows.add(key, count, first + planes);
    float[] table = rows.floats();
    int capacity = Row.capacity(table, row);
    Row.setLastUpdate(table, row, steps - age);
    for (int i = 0; i != count; i++) {
      cells[i] = Row.findOrAddCell(table, row, Objects.checkIndex(in.readInt(), labels));
    }
    for (int i = 0; i != count; i++) {
      for (int plane = first; plane != first + planes; plane++) {
        table[row + plane * capacity + cells[i]] = in.readFloat();
      }
    }
  }
}
