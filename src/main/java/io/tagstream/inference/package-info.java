/**
 * Defines scored labellings and what can be inferred from them: the best, the n best, marginals and
 * samples. The sub-packages implement that for each output structure.
 */
@NullMarked
package io.tagstream.inference;

import org.jspecify.annotations.NullMarked;
