/** Trains a model, online or in batch, and writes it as a model file or a published version. */
@NullMarked
package io.tagstream.model.training;

import org.jspecify.annotations.NullMarked;
