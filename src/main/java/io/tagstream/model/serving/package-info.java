/**
 * Answers requests from a read-only model, and keeps a tagger's replica up to date. Nothing here
 * can reach a learner or an optimiser.
 */
@NullMarked
package io.tagstream.model.serving;

import org.jspecify.annotations.NullMarked;
