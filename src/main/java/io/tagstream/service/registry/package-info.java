/** A client for schema registries that have Confluent's REST API. */
@NullMarked
package io.tagstream.service.registry;

import org.jspecify.annotations.NullMarked;
