/**
 * Answers requests from the models on the weights topic. {@link
 * io.tagstream.streams.tagger.TaggerTopology} is the application. The events application, the
 * pipelines and the HTTP API predict with its {@link io.tagstream.streams.tagger.ServedModels}.
 */
@NullMarked
package io.tagstream.streams.tagger;

import org.jspecify.annotations.NullMarked;
