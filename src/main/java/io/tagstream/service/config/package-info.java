/** Reads and checks the settings of a process. */
@NullMarked
package io.tagstream.service.config;

import org.jspecify.annotations.NullMarked;
