/**
 * The checked, immutable values that models work on: inputs, examples, requests, predictions,
 * labels and spans. The tokeniser and the limits on input are here too.
 */
@NullMarked
package io.tagstream.data;

import org.jspecify.annotations.NullMarked;
