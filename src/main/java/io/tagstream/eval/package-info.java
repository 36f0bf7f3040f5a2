/** Internal. Scores of predictions against gold labels, for files and for running windows. */
package io.tagstream.eval;
