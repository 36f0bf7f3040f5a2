/**
 * The application that follows the weights topic and answers requests. Other applications serve
 * models through its {@link io.tagstream.streams.tagger.ServedModels}.
 */
@NullMarked
package io.tagstream.streams.tagger;

import org.jspecify.annotations.NullMarked;
