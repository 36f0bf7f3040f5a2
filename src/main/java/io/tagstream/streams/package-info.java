/**
 * The Kafka Streams applications, one to a package. What they share is in {@code common}. Not part
 * of the library's API.
 */
@NullMarked
package io.tagstream.streams;

import org.jspecify.annotations.NullMarked;
