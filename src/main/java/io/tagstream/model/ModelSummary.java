package io.tagstream.model;

import io.tagstream.model.settings.ModelSettings;
import java.util.List;

/** A model in brief. The checksum is empty unless it was asked for. */
public record ModelSummary(
    ModelSettings settings, long examples, List<String> labels, int features, String checksum) {}
