package io.tagstream.io.corpus.columns;

import io.tagstream.data.Refusal;
import io.tagstream.io.corpus.common.CorpusOptions;
import io.tagstream.io.corpus.common.Cursor;
import io.tagstream.io.corpus.common.Entry;
import io.tagstream.io.corpus.common.EntryReader;
import io.tagstream.io.corpus.common.FileFormat;
import io.tagstream.io.corpus.common.Line;
import io.tagstream.io.corpus.common.TruncatingBuffer;
import java.io.IOException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Cuts a file of columns at its empty lines, or where its sentence id changes. */
public final class TableReader implements EntryReader {
  private final Cursor cursor;
  private final Table table;
  private final Function<Rows, Entry> entry;
  private String sentence = "";
  private Rows rows = new Rows();

  private TableReader(Cursor cursor, Table table) {
    this.cursor = cursor;
    this.table = table;
    this.entry = cut -> new TableEntry(cut, table);
  }

  public static EntryReader open(
      Cursor cursor, FileFormat format, CorpusOptions options, boolean labelled)
      throws IOException {
    RowSample sample = RowSample.of(cursor, format, options);
    if (sample.rows().isEmpty() && format != FileFormat.CONLLU) {
      return withoutRows(cursor, sample.separator());
    }
    return new TableReader(cursor, Table.of(sample, format, options, labelled));
  }

  /** A file that starts with no row is empty, or else has columns that could not be detected. */
  private static EntryReader withoutRows(Cursor cursor, Separator separator) throws IOException {
    for (Line line = cursor.readLine(); line != null; line = cursor.readLine()) {
      if (RowSample.mayBeRow(line) && !separator.isEmpty(line.text())) {
        throw new Refusal(
            "the first row, on line "
                + line.number()
                + ", is too far down; remove the lines above it");
      }
    }
    return () -> null;
  }

  @Override
  public @Nullable Entry next() throws IOException {
    boolean hasIds = table.columns().sentence() != ColumnRoles.NONE;
    for (Line line = cursor.readLine(); line != null; line = cursor.readLine()) {
      if (table.isGap(line)) {
        if (!hasIds && !rows.isEmpty()) {
          break;
        }
      } else if (table.columns().wholeTexts()) {
        rows.add(withContinuationLines(line));
        break;
      } else if (!table.isSkipped(line.text(), rows.isEmpty())) {
        Entry before = hasIds && startsSentence(line) ? cut() : null;
        rows.add(line);
        if (before != null) {
          return before;
        }
      }
    }
    return cut();
  }

  private @Nullable Entry cut() {
    Rows cut = rows;
    rows = new Rows();
    return cut.toEntry(entry);
  }

  /** Some files give the id only on a sentence's first row. */
  private boolean startsSentence(Line line) {
    String id = table.sentence(line.text());
    if (id.isEmpty() || id.equals(sentence)) {
      return false;
    }
    sentence = id;
    return true;
  }

  /** A text in quotes may have line ends. A token may not, so a stray quote spoils no others. */
  private Line withContinuationLines(Line first) throws IOException {
    String mark = table.separator().mark();
    if (!table.separator().quotes()
        || !QuotedCells.continuesOnNextLine(first.text(), mark, false)) {
      return first;
    }
    TruncatingBuffer buffer = new TruncatingBuffer();
    buffer.add(first.bytes(), 0, first.bytes().length);
    for (Line line = cursor.readLine(); line != null; line = cursor.readLine()) {
      buffer.add('\n');
      buffer.add(line.bytes(), 0, line.bytes().length);
      if (!QuotedCells.continuesOnNextLine(line.text(), mark, true)) {
        break;
      }
    }
    return Line.of(first.number(), buffer.take());
  }
}
