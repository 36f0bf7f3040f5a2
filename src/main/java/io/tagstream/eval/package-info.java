/** Scores predictions against gold labels, and detects drift in a running score. */
@NullMarked
package io.tagstream.eval;

import org.jspecify.annotations.NullMarked;
