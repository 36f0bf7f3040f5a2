/** The mathematics of the batch solvers: L-BFGS, and block-coordinate Frank-Wolfe. */
@NullMarked
package io.tagstream.learning.batch;

import org.jspecify.annotations.NullMarked;
