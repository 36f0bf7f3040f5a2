/** Reads corpora in JSON and JSON Lines, and recognises which tool wrote them. */
@NullMarked
package io.tagstream.io.corpus.json;

import org.jspecify.annotations.NullMarked;
