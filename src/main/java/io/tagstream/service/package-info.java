/** Internal. Configuration, the embedded broker, the service's life, and what the commands do. */
package io.tagstream.service;
