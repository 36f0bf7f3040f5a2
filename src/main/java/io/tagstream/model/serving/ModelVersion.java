package io.tagstream.model.serving;

import java.util.List;

/**
 * One served version, which stays as it is while later ones arrive. Threads may share it.
 *
 * @param labels every label that an answer can have, with those of rules
 */
public record ModelVersion(long number, long examples, List<String> labels, Predictor predictor) {}
