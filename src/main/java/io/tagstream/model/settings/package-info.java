/** Defines a model's settings, with their defaults, and checks their values. */
@NullMarked
package io.tagstream.model.settings;

import org.jspecify.annotations.NullMarked;
