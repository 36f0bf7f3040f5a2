/**
 * The process around the applications, and the clients that talk to it. Not part of the library's
 * API.
 */
@NullMarked
package io.tagstream.service;

import org.jspecify.annotations.NullMarked;
