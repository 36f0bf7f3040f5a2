/**
 * The application that journals examples and commands, learns from them, and publishes weights.
 *
 * <p>A new model command is a {@code CommandKind} in the Avro schema, and a case in {@link
 * io.tagstream.streams.learner.ModelCommands}.
 */
@NullMarked
package io.tagstream.streams.learner;

import org.jspecify.annotations.NullMarked;
