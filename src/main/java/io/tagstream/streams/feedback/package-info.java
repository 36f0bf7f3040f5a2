/**
 * The application that joins feedback to the requests it is about, and picks predictions for
 * review.
 */
@NullMarked
package io.tagstream.streams.feedback;

import org.jspecify.annotations.NullMarked;
