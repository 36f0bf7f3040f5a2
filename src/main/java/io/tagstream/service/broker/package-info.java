/** The one-node Kafka broker that runs in the process when no cluster is configured. */
@NullMarked
package io.tagstream.service.broker;

import org.jspecify.annotations.NullMarked;
