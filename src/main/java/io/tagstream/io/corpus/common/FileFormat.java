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
  /** Any JSON; the first record tells which tool wrote it. */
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

  public EntryReader reader(Cursor cursor, CorpusOptions options, boolean labelled)
      throws IOException {
    return switch (this) {
      case JSON, JSONL, DOCCANO, LABEL_STUDIO, PRODIGY ->
          new JsonEntryReader(cursor, this, options, labelled);
      case CONLL, CONLLU, CSV, TSV -> TableReader.open(cursor, this, options, labelled);
      case TEXT -> TextEntry.reader(cursor);
      case CRFSUITE -> new CrfsuiteReader(cursor);
    };
  }
}
