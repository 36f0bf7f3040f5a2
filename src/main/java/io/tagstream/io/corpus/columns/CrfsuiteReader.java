package io.tagstream.io.corpus.columns;

import io.tagstream.io.corpus.common.Cursor;
import io.tagstream.io.corpus.common.Entry;
import io.tagstream.io.corpus.common.EntryReader;
import io.tagstream.io.corpus.common.Line;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Cuts a file in CRFsuite's format at its empty lines. */
public record CrfsuiteReader(Cursor cursor) implements EntryReader {
  @Override
  public @Nullable Entry next() throws IOException {
    Rows rows = new Rows();
    for (Line line = cursor.readLine(); line != null; line = cursor.readLine()) {
      if (!line.text().isBlank()) {
        rows.add(line);
      } else if (!rows.isEmpty()) {
        break;
      }
    }
    return rows.toEntry(CrfsuiteEntry::new);
  }
}
