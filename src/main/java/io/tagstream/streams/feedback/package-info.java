/**
 * Turns feedback on requests into training examples, and sends uncertain predictions to review.
 *
 * <p>{@code FeedbackRouter} repartitions requests, predictions and feedback by model and id; Avro
 * calls a repartitioned record a {@code Mention}. {@code FeedbackProcessor} then keeps requests and
 * predictions in the {@code RequestStore}, and joins feedback to them. Feedback that arrives first
 * waits in {@code PendingFeedback}.
 */
@NullMarked
package io.tagstream.streams.feedback;

import org.jspecify.annotations.NullMarked;
