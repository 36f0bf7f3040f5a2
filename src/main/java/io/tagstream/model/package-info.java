/**
 * Internal. A model is a pure function of its settings and of the examples that it learned, in
 * order: no clock, thread, hash-map order or unseeded random number reaches it.
 */
package io.tagstream.model;
