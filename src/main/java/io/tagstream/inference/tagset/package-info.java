/** Multi-label inference, in which a set of tags is a graph of binary choices. */
@NullMarked
package io.tagstream.inference.tagset;

import org.jspecify.annotations.NullMarked;
