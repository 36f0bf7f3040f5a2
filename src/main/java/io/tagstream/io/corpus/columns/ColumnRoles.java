package io.tagstream.io.corpus.columns;

import java.util.List;

/**
 * What each column of a file is for.
 *
 * @param inputs the tokens, then the extra columns
 * @param wholeTexts whether each row is a text to classify, and not a token
 */
record ColumnRoles(int width, List<Integer> inputs, int label, int sentence, boolean wholeTexts) {
  static final int NONE = -1;
}
