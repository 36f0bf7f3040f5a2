/** Internal. From scores to the best labelling, the n best, marginals and samples. */
package io.tagstream.inference;
