/** Reads corpora with a row for each token or text: CoNLL, CoNLL-U, CSV, TSV and CRFsuite. */
@NullMarked
package io.tagstream.io.corpus.columns;

import org.jspecify.annotations.NullMarked;
