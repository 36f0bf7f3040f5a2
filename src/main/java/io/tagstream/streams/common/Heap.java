package io.tagstream.streams.common;

/**
 * Makes the thread that fills the heap the one that fails. A model that is too large then fails its
 * own loading, and does not kill one of Kafka's threads, which would end the process.
 */
public final class Heap {
  public static final String ADVICE = "raise the heap with -Xmx in JAVA_OPTS";

  private static final long RESERVE = Math.min(Runtime.getRuntime().maxMemory() / 10, 64 << 20);

  private Heap() {}

  /** Throws {@link OutOfMemoryError} if little is left for the other threads. */
  public static void checkRoom() {
    if (free() < RESERVE) {
      System.gc();
      if (free() < RESERVE) {
        throw new OutOfMemoryError("the heap is nearly full");
      }
    }
  }

  private static long free() {
    Runtime runtime = Runtime.getRuntime();
    return runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
  }
}
