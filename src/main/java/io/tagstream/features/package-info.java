/**
 * Turns an input into hashed feature vectors, by templates, word lists, scaled numbers,
 * conjunctions and kernels.
 */
@NullMarked
package io.tagstream.features;

import org.jspecify.annotations.NullMarked;
