/**
 * Defines what an update rule works with: an example's target, its scores, and gradients. A rule
 * sees only {@code Labellings}, so it serves every output structure.
 */
@NullMarked
package io.tagstream.learning;

import org.jspecify.annotations.NullMarked;
