/** Internal. The table of weights, their running average, and the step that moves them. */
package io.tagstream.weights;
