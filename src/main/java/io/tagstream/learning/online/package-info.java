/**
 * Holds the online update rules, one class each, and feature induction.
 *
 * <p>A new learner is a {@link io.tagstream.learning.Learner} in this package, a constant of {@code
 * Algorithm} with its default settings, and a case in {@code LearnerFactory}.
 */
@NullMarked
package io.tagstream.learning.online;

import org.jspecify.annotations.NullMarked;
