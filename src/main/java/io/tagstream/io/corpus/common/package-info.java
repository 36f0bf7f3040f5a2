/** Holds what the readers of every corpus format share: entries, lines, options and the cursor. */
@NullMarked
package io.tagstream.io.corpus.common;

import org.jspecify.annotations.NullMarked;
