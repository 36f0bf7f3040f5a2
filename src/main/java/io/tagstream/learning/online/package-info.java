/** The online update rules, one class each, and feature induction. */
@NullMarked
package io.tagstream.learning.online;

import org.jspecify.annotations.NullMarked;
