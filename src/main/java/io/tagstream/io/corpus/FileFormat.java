package io.tagstream.io.corpus;

import io.tagstream.data.Refusal;
import java.io.IOException;

/** The kinds of corpus file. */
enum FileFormat {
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

  static FileFormat named(String name) {
    for (FileFormat format : values()) {
      if (Names.plain(format.name()).equals(Names.plain(name))) {
        return format;
      }
    }
    throw new Refusal(
        "unknown format " + Refusal.quote(name) + "; the formats are " + Corpus.FORMATS);
  }

  boolean isSpreadsheet() {
    return this == CSV || this == TSV;
  }

  Cutter cutter(Cursor cursor, Layout layout, boolean labelled) throws IOException {
    return switch (this) {
      case JSON, JSONL, DOCCANO, LABEL_STUDIO, PRODIGY ->
          new JsonCutter(cursor, this, layout, labelled);
      case CONLL, CONLLU, CSV, TSV -> TableCutter.open(cursor, this, layout, labelled);
      case TEXT -> TextEntry.cutter(cursor);
      case CRFSUITE -> new CrfsuiteCutter(cursor);
    };
  }
}
