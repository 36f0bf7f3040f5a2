package io.tagstream.streams.feedback;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * The timestamp up to which requests and predictions have been read. Pending feedback times out by
 * this watermark, so that consumer lag does not expire feedback whose request is still unread.
 */
final class ReadWatermark {
  static final long REPORT_INTERVAL_MS = 1_000;

  /** Producers choose their own timestamps, so these may hold the watermark back only this far. */
  private static final long MAX_LAG_MS = Duration.ofDays(1).toMillis();

  private record Progress(long timestamp, long reportedAt) {}

  private final Map<String, Progress> partitions = new HashMap<>();
  private final long idleTimeoutMs;

  /** A partition counts as fully read once it has been idle for the whole of {@code wait}. */
  ReadWatermark(Duration wait, long now) {
    idleTimeoutMs = Math.max(wait.toMillis(), 3 * REPORT_INTERVAL_MS);
    // A placeholder holds the watermark back after a start, until the partitions have had time to
    // report.
    report("", 0, now);
  }

  void report(String partition, long timestamp, long now) {
    partitions.put(partition, new Progress(timestamp, now));
  }

  /** All that was written before this time has been read. */
  long readUntil(long now) {
    partitions.values().removeIf(progress -> now - progress.reportedAt >= idleTimeoutMs);
    long slowest =
        partitions.values().stream().mapToLong(Progress::timestamp).reduce(now, Math::min);
    return Math.max(slowest, now - MAX_LAG_MS);
  }
}
