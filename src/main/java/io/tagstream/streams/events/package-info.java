/**
 * Tags unbounded sequences of events, and turns the labelled ones into training examples.
 *
 * <p>{@code EventRouter} repartitions events and labelled time ranges by model and key; Avro calls
 * a repartitioned record an {@code EventHop}. {@code EventProcessor} passes each event to {@code
 * EventSessions}, which has it tagged, and to {@code EventExamples}. A <i>stretch</i> is a run of
 * consecutive events of one session that makes one example.
 */
@NullMarked
package io.tagstream.streams.events;

import org.jspecify.annotations.NullMarked;
