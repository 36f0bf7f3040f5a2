package io.tagstream.weights;

import io.tagstream.math.VectorMath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/** The stored form of a row: its non-zero cells, whatever its layout in memory. */
final class RowCodec {
  private static final int MAX_PLANES = 8;

  private final int[] labels;

  /** What {@link WeightTable#write} wrote. */
  record Table(RowMap rows, long steps, long bytesAtMost) {}

  private RowCodec(int labelCount) {
    labels = new int[labelCount];
  }

  static void write(Encoder out, float[] row, int planes, long steps) throws IOException {
    int[] cells = Row.usedCells(row, planes);
    out.writeLong(Row.key(row));
    out.writeLong(steps - Row.lastUpdate(row));
    out.writeInt(planes);
    out.writeInt(cells.length);
    for (int cell : cells) {
      out.writeInt(Row.label(row, cell));
    }
    for (int cell : cells) {
      for (int plane = 0; plane < planes; plane++) {
        out.writeFloat(row[Row.plane(row, plane) + cell]);
      }
    }
  }

  static Table readTable(Decoder in, int labels) throws IOException {
    long steps = Objects.checkIndex(in.readLong(), Row.MAX_STEPS);
    long bytesAtMost = in.readLong();
    int size = in.readInt();
    RowCodec codec = new RowCodec(labels);
    // The count may be damaged, so room is made only for rows that have been read.
    List<float[]> read = new ArrayList<>();
    while (read.size() < size) {
      read.add(codec.read(in, steps));
    }
    RowMap rows = new RowMap(read.size(), VectorMath.pad(labels));
    read.forEach(rows::put);
    return new Table(rows, steps, bytesAtMost);
  }

  private float[] read(Decoder in, long steps) throws IOException {
    long key = in.readLong();
    long age = Objects.checkIndex(in.readLong(), steps + 1);
    int planes = Objects.checkIndex(in.readInt() - 1, MAX_PLANES) + 1;
    int count = Objects.checkIndex(in.readInt(), labels.length + 1);
    for (int i = 0; i < count; i++) {
      labels[i] = Objects.checkIndex(in.readInt(), labels.length);
    }
    float[] row = Row.allocate(key, count, VectorMath.pad(labels.length), planes);
    Row.setLastUpdate(row, steps - age);
    for (int i = 0; i < count; i++) {
      int cell = Row.findOrAddCell(row, labels[i]);
      for (int plane = 0; plane < planes; plane++) {
        row[Row.plane(row, plane) + cell] = in.readFloat();
      }
    }
    return row;
  }
}
