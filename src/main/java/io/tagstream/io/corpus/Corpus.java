package io.tagstream.io.corpus;

import io.tagstream.data.Refusal;
import io.tagstream.io.corpus.columns.CrfsuiteReader;
import io.tagstream.io.corpus.columns.TableReader;
import io.tagstream.io.corpus.common.CorpusOptions;
import io.tagstream.io.corpus.common.Cursor;
import io.tagstream.io.corpus.common.Entry;
import io.tagstream.io.corpus.common.EntryReader;
import io.tagstream.io.corpus.common.FileFormat;
import io.tagstream.io.corpus.json.JsonEntryReader;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** An open corpus file, read one entry at a time in constant memory. */
public final class Corpus implements Closeable {
  /** The names that {@link CorpusOptions#format} takes. */
  public static final String FORMATS =
      "jsonl, text, conll, conllu, crfsuite, csv, tsv, doccano, label-studio, prodigy";

  private final String name;
  private final InputFile source;
  private final Cursor cursor;
  private final EntryReader reader;
  private boolean withForgetting;

  private Corpus(String name, InputFile source, Cursor cursor, EntryReader reader) {
    this.name = name;
    this.source = source;
    this.cursor = cursor;
    this.reader = reader;
  }

  /**
   * Opens a file, or standard input for {@code -}. One that is missing, or whose columns cannot be
   * detected, is refused by name.
   *
   * @param labelled whether entries will be asked for their examples, and not only for requests
   */
  public static Corpus open(String file, CorpusOptions options, boolean labelled)
      throws IOException {
    return file.equals("-")
        ? open("standard input", System.in, options, labelled)
        : open(file, InputFile.of(new File(file)), options, labelled, false);
  }

  /**
   * Opens a file whose labels, if it has any, are of no use. It may well be plain text, a line for
   * each input.
   */
  public static Corpus openUnlabelled(String file, CorpusOptions options) throws IOException {
    boolean piped = file.equals("-");
    return open(
        piped ? "standard input" : file,
        piped ? InputFile.of(System.in) : InputFile.of(new File(file)),
        options,
        false,
        true);
  }

  /** Opens a stream, which the corpus closes. */
  public static Corpus open(String name, InputStream in, CorpusOptions options, boolean labelled)
      throws IOException {
    return open(name, InputFile.of(in), options, labelled, false);
  }

  private static Corpus open(
      String name, InputFile source, CorpusOptions options, boolean labelled, boolean mayBeText)
      throws IOException {
    try {
      Cursor cursor = new Cursor(source.content());
      FileFormat format = FormatDetector.format(name, cursor, options);
      if (mayBeText
          && format == FileFormat.CONLL
          && options.equals(CorpusOptions.AUTOMATIC)
          && FormatDetector.isPlainText(cursor)) {
        format = FileFormat.TEXT;
      }
      return new Corpus(name, source, cursor, reader(format, cursor, options, labelled));
    } catch (IOException e) {
      source.close();
      throw InputFile.unreadable(e).at(name);
    } catch (Refusal e) {
      source.close();
      throw e.at(name);
    }
  }

  private static EntryReader reader(
      FileFormat format, Cursor cursor, CorpusOptions options, boolean labelled)
      throws IOException {
    return switch (format) {
      case JSON, JSONL, DOCCANO, LABEL_STUDIO, PRODIGY ->
          new JsonEntryReader(cursor, format, options, labelled);
      case CONLL, CONLLU, CSV, TSV -> TableReader.open(cursor, format, options, labelled);
      case TEXT -> TextEntry.reader(cursor);
      case CRFSUITE -> new CrfsuiteReader(cursor);
    };
  }

  /**
   * Has {@link #next} give the entries that {@link Entry#isForget ask to forget}, which it
   * otherwise skips.
   */
  public void includeForgetting() {
    withForgetting = true;
  }

  /** The file and line of an entry, for messages. */
  public String place(Entry entry) {
    return name + ", line " + entry.line();
  }

  /** How much of the file has been read, from 0 to 1, or NaN if its size is unknown. */
  public double progress() {
    return source.progress();
  }

  /** How many tasks of an annotation tool were passed over: rejected, cancelled or not done. */
  public long skipped() {
    return reader.skipped();
  }

  /** How many bytes of text have been cut into entries. */
  public long bytesRead() {
    return cursor.offset();
  }

  /** Whether more input can be read without blocking. */
  public boolean isReady() throws IOException {
    return cursor.isReady();
  }

  /** The next entry, or null at the end. A file that cannot be read on is refused by name. */
  public @Nullable Entry next() throws IOException {
    try {
      Entry entry = reader.next();
      while (entry != null && !withForgetting && entry.isForget()) {
        entry = reader.next();
      }
      return entry;
    } catch (IOException e) {
      throw InputFile.unreadable(e).at(name);
    }
  }

  @Override
  public void close() throws IOException {
    source.close();
  }
}
