package io.tagstream.service.runtime;

import java.io.Closeable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** The service's own threads. A failure on any of them is the service's. */
final class BackgroundTasks implements Closeable {
  private final CompletableFuture<Throwable> failure;
  private final List<ExecutorService> pools = new ArrayList<>();

  BackgroundTasks(CompletableFuture<Throwable> failure) {
    this.failure = failure;
  }

  static ThreadFactory daemons(String name) {
    return work -> {
      Thread thread = new Thread(work, name);
      thread.setDaemon(true);
      return thread;
    };
  }

  /** Runs a chore on a thread of its own until closing. */
  void repeat(Runnable chore, Duration pause) {
    ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(daemons("chore"));
    pools.add(timer);
    timer.scheduleWithFixedDelay(
        guarded(chore), pause.toMillis(), pause.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Runs something that may block, once something else is done. */
  CompletableFuture<Void> after(CompletableFuture<?> first, Runnable next) {
    CompletableFuture<Void> done = new CompletableFuture<>();
    Runnable both =
        () -> {
          next.run();
          done.complete(null);
        };
    first.thenRun(() -> daemons("start").newThread(guarded(both)).start());
    return done;
  }

  private Runnable guarded(Runnable chore) {
    return () -> {
      try {
        chore.run();
      } catch (RuntimeException | Error cause) {
        failure.complete(cause);
      }
    };
  }

  /**
   * More threads than a small machine has cores, so that a slow model leaves some to the others.
   */
  Executor workers() {
    ExecutorService workers =
        Executors.newFixedThreadPool(
            Math.max(4, Runtime.getRuntime().availableProcessors()), daemons("learning"));
    pools.add(workers);
    return workers;
  }

  @Override
  public void close() {
    pools.forEach(ExecutorService::shutdownNow);
  }
}
