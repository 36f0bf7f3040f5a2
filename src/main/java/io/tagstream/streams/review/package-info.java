/**
 * Chooses the predictions that are most worth labelling, and builds their records for the review
 * topic. The feedback application and the pipelines both use it.
 */
@NullMarked
package io.tagstream.streams.review;

import org.jspecify.annotations.NullMarked;
