package io.tagstream.streams.feedback;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * How far requests and predictions have been read. Feedback waits by this clock, so that it never
 * gives up on a request that is written but still unread.
 */
final class ReadWatermark {
  static final long TOLD_EVERY_MS = 1_000;

  /** Timestamps are their producers' to choose, so they may hold the clock back only this far. */
  private static final long MAX_LAG_MS = Duration.ofDays(1).toMillis();

  private record Progress(long written, long heard) {}

  private final Map<String, Progress> partitions = new HashMap<>();
  private final long silence;

  /** A partition counts as read to its end once nothing has come from it for a whole wait. */
  ReadWatermark(Duration wait, long now) {
    silence = Math.max(wait.toMillis(), 3 * TOLD_EVERY_MS);
    // After a start, the partitions need time to speak up.
    hear("", 0, now);
  }

  void hear(String partition, long written, long now) {
    partitions.put(partition, new Progress(written, now));
  }

  /** All that was written before this time has been read. */
  long readUntil(long now) {
    partitions.values().removeIf(progress -> now - progress.heard >= silence);
    long slowest = partitions.values().stream().mapToLong(Progress::written).reduce(now, Math::min);
    return Math.max(slowest, now - MAX_LAG_MS);
  }
}
