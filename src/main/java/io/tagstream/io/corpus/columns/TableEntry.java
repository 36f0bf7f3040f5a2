package io.tagstream.io.corpus.columns;

import io.tagstream.avro.RequestRecord;
import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.data.Refusal;
import io.tagstream.io.Records;
import io.tagstream.io.corpus.common.Entry;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One sequence of a file of columns. */
record TableEntry(Rows rows, Table table) implements Entry {
  @Override
  public long line() {
    return rows.line();
  }

  @Override
  public byte[] rawBytes() {
    return rows.rawBytes();
  }

  @Override
  public Example example() {
    if (table.columns().label() == ColumnRoles.NONE) {
      throw new Refusal("the file has no column of labels; choose one with --label-column");
    }
    List<List<String>> cells = cells();
    List<@Nullable String> labels = new ArrayList<>(cells.size());
    for (List<String> row : cells) {
      labels.add(table.label(row));
    }
    return new Example(input(cells), labels);
  }

  @Override
  public RequestRecord request() {
    return Records.record(input(cells()));
  }

  private List<List<String>> cells() {
    List<List<String>> cells = new ArrayList<>();
    rows.parse(row -> cells.add(table.cells(row)));
    return cells;
  }

  private Input input(List<List<String>> cells) {
    List<List<String>> columns = new ArrayList<>();
    for (int input : table.columns().inputs()) {
      List<String> column = new ArrayList<>(cells.size());
      for (List<String> row : cells) {
        column.add(row.get(input));
      }
      columns.add(column);
    }
    List<String> tokens = columns.remove(0);
    return Input.of(null, tokens, columns, null, null);
  }
}
