/**
 * Finds spans by patterns, word lists and built-in recognisers. A new recogniser is a constant of
 * {@code Builtin}.
 */
@NullMarked
package io.tagstream.rules;

import org.jspecify.annotations.NullMarked;
