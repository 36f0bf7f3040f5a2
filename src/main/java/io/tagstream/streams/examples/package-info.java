/**
 * Keeps each model's examples in the learner's state store, answers questions about them, and sends
 * them on to challengers. Only {@link io.tagstream.streams.examples.LearnedRecord} and {@link
 * io.tagstream.streams.examples.ExampleViews} may be used off the stream thread.
 */
@NullMarked
package io.tagstream.streams.examples;

import org.jspecify.annotations.NullMarked;
