package io.tagstream.io.corpus;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Cuts a file in CRFsuite's format at its empty lines. */
record CrfsuiteCutter(Cursor cursor) implements Cutter {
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
