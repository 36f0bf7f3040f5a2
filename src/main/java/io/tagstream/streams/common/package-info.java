/**
 * What every application shares: the topics, their records, and the ways in and out of a topology.
 */
@NullMarked
package io.tagstream.streams.common;

import org.jspecify.annotations.NullMarked;
