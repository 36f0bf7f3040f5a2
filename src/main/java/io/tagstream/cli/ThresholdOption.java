package io.tagstream.cli;

import io.tagstream.data.Refusal;
import io.tagstream.data.Request;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that trades precision for recall. */
final class ThresholdOption {
  @Option(
      names = "--threshold",
      paramLabel = "P",
      description = "An item is in a span when its probability of being in one is at least P.")
  private @Nullable Double threshold;

  /** Null unless one was given. */
  @Nullable Double value() {
    try {
      Request.checkThreshold(threshold);
    } catch (Refusal refusal) {
      throw new UsageException("--" + refusal.reason());
    }
    return threshold;
  }
}
