/**
 * Holds what training and serving share: a model's task, its output structure, the parts that its
 * settings choose, and its stored form.
 *
 * <p>A model is a pure function of its settings and of the examples that it learned, in order: no
 * clock, thread, hash-map order or unseeded random number reaches it.
 */
@NullMarked
package io.tagstream.model;

import org.jspecify.annotations.NullMarked;
