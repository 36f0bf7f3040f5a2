/**
 * The process around the Kafka Streams applications, and the clients that talk to it. Not part of
 * the library's API.
 *
 * <p>Each sub-package may use only those before it: {@code registry}, {@code config}, {@code
 * cluster}, {@code broker}, {@code client}, {@code runtime}.
 */
@NullMarked
package io.tagstream.service;

import org.jspecify.annotations.NullMarked;
