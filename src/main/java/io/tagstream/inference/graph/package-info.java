/**
 * Inference on graphs: belief propagation, mean field, Gibbs sampling, and enumeration of small
 * binary graphs.
 */
@NullMarked
package io.tagstream.inference.graph;

import org.jspecify.annotations.NullMarked;
