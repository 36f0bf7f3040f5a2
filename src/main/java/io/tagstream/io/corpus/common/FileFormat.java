package io.tagstream.io.corpus.common;

/** The kinds of corpus file. */
public enum FileFormat {
  /** Any JSON; the first record shows which tool wrote it. */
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

  public boolean isSpreadsheet() {
    return this == CSV || this == TSV;
  }
}
