package io.tagstream.io.corpus.common;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user says about a file; null or empty leaves it to be recognised.
 *
 * @param format the name of a file format
 * @param separator what stands between columns
 * @param columns the input columns, tokens first, by number from 0 or by header name
 * @param labelColumn the column of labels
 * @param sentenceColumn the column whose value changes where a sequence starts
 */
public record CorpusOptions(
    @Nullable String format,
    @Nullable String separator,
    List<String> columns,
    @Nullable String labelColumn,
    @Nullable String sentenceColumn) {
  public static final CorpusOptions AUTOMATIC =
      new CorpusOptions(null, null, List.of(), null, null);
}
