/**
 * Word vectors: the compact table that models read, and the two ways to make one, from a larger
 * table or from unlabelled text.
 */
@NullMarked
package io.tagstream.vectors;

import org.jspecify.annotations.NullMarked;
