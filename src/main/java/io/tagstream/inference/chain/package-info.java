/**
 * Exact inference on sequences: Viterbi, forward-backward, and the constraints of tagging schemes.
 */
@NullMarked
package io.tagstream.inference.chain;

import org.jspecify.annotations.NullMarked;
