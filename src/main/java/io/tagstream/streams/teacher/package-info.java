/**
 * Asks a language model about the texts that a model is unsure of, and makes examples of its
 * answers. Each teacher is a Kafka Streams application. Many tasks read the model's traffic, and
 * one task, behind a topic of one partition, keeps the budget and makes the calls.
 */
@NullMarked
package io.tagstream.streams.teacher;

import org.jspecify.annotations.NullMarked;
