package io.tagstream.streams.learner;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Runs workers, times them and blocks them. A test implements all three to choose an interleaving.
 */
@FunctionalInterface
interface WorkerScheduler extends Executor {
  default long nanoTime() {
    return System.nanoTime();
  }

  /** Blocks the calling worker. */
  default void await(CompletableFuture<?> done) {
    done.join();
  }
}
