package io.tagstream.io.corpus.common;

import io.tagstream.data.Refusal;
import io.tagstream.io.corpus.Corpus;
import io.tagstream.io.corpus.TextEntry;
import io.tagstream.io.corpus.columns.ColumnNames;
import io.tagstream.io.corpus.columns.CrfsuiteReader;
import io.tagstream.io.corpus.columns.TableReader;
import io.tagstream.io.corpus.json.JsonEntryReader;
import java.io.IOException;

/** The kinds of corpus file. */
public enum FileFormat {
  /** Any JSON, where the first record tells whose it is. */
  JSON,
  JSONL,
  TEXT,
  CONLL,
  CONLLU,
  CRFSUITE,
  CSV,
  TSV,
  DOCCANO,
  LABEL_STUDIO,
  PRODIGY;

  public static FileFormat named(String name) {
    for (FileFormat format : values()) {
      if (ColumnNames.plain(format.name()).equals(ColumnNames.plain(name))) {
        return format;
      }
    }
    throw new Refusal(
        "unknown format " + Refusal.quote(name) + "; the formats are " + Corpus.FORMATS);
  }

  public boolean isSpreadsheet() {
    return this == CSV || this == TSV;
  }

  public EntryReader cutter(Cursor cursor, CorpusOptions layout, boolean labelled)
      throws IOException {
    return switch (this) {
      case JSON, JSONL, DOCCANO, LABEL_STUDIO, PRODIGY ->
          new JsonEntryReader(cursor, this, layout, labelled);
      case CONLL, CONLLU, CSV, TSV -> TableReader.open(cursor, this, layout, labelled);
      case TEXT -> TextEntry.cutter(cursor);
      case CRFSUITE -> new CrfsuiteReader(cursor);
    };
  }
}
