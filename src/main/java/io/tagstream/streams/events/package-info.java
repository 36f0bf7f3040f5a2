/** The application that tags endless sequences of events, and cuts labelled ones into examples. */
@NullMarked
package io.tagstream.streams.events;

import org.jspecify.annotations.NullMarked;
