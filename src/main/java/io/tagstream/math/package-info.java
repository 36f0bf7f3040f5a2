/** Arithmetic on rows of floats, with identical bits on the vector and the scalar path. */
@NullMarked
package io.tagstream.math;

import org.jspecify.annotations.NullMarked;
