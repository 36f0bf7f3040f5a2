/**
 * Stores weights and their running average: the learner's table with its optimiser, and a tagger's
 * read-only copy.
 */
@NullMarked
package io.tagstream.weights;

import org.jspecify.annotations.NullMarked;
