package io.tagstream.model;

import java.util.List;

/** A model in brief. The checksum is empty unless it was asked for. */
public record Summary(
    ModelSettings settings, long examples, List<String> labels, int features, String checksum) {}
