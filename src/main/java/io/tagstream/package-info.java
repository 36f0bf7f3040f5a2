/**
 * tagstream: an online structured learner on Kafka Streams.
 *
 * <p>Programs integrate through the commands, the topics and the records in {@code schemas/}. Every
 * Java package is internal: a type is public only so that the packages above it can use it.
 */
package io.tagstream;
