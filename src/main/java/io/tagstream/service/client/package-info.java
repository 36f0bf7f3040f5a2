/** Sends examples, requests and commands to a running service through its topics. */
@NullMarked
package io.tagstream.service.client;

import org.jspecify.annotations.NullMarked;
