/** Starts, watches and stops the Kafka Streams applications of one process. */
@NullMarked
package io.tagstream.service.runtime;

import org.jspecify.annotations.NullMarked;
