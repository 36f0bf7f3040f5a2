/**
 * Journals examples and commands, learns from them, and publishes weights for the taggers.
 *
 * <p>On the stream thread, {@code LearnerProcessor} keeps a {@code ModelSlot} for each model. On a
 * worker thread, a {@code ModelWorker} takes the slot's {@code VersionedModel} through its journal.
 * Its writes return to the stream thread as {@code WriteBatch}es, through the {@code
 * StreamThreadMailbox}.
 *
 * <p>A new model command is a case in {@code ModelCommands}. If it changes the model, it is also an
 * operation of {@code VersionedModel}. {@link io.tagstream.streams.common.Commands} makes its
 * record.
 */
@NullMarked
package io.tagstream.streams.learner;

import org.jspecify.annotations.NullMarked;
