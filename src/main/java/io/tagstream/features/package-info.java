/**
 * Turns an input into hashed feature vectors, by templates, word lists, scaled numbers,
 * conjunctions and kernels.
 *
 * <p>A new feature kind goes in this package. One that reads the input is a {@code FeatureSet},
 * added in the constructor of {@link io.tagstream.features.FeatureExtractor}. One that is computed
 * from other features, as a kernel's are, is a {@link io.tagstream.features.FeatureExpansion},
 * added in {@code ModelSpec.extractor}. Stored models must keep their features, so give it a
 * setting in {@code ModelSettings} that is off by default, and add that setting to {@code Checksum}
 * when it is on.
 */
@NullMarked
package io.tagstream.features;

import org.jspecify.annotations.NullMarked;
