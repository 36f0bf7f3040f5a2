/** The applications that tag a user's own topic, or make examples of it. */
@NullMarked
package io.tagstream.streams.pipeline;

import org.jspecify.annotations.NullMarked;
