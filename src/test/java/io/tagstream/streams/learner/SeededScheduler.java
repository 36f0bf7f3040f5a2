package io.tagstream.streams.learner;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/**
 * Runs each worker on a thread of its own, but lets just one thread run at a time, and has a seed
 * choose which. Its clock jumps at random, which cuts turns and drains short at any point.
 */
final class SeededScheduler implements WorkerScheduler {
  private static final long MAX_JUMP_NANOS = Duration.ofMillis(30).toNanos();

  private final Random random;
  private final List<Worker> workers = new ArrayList<>();
  private final Semaphore streamThread = new Semaphore(0);
  private long nanos;
  private int waits;

  private final class Worker extends Thread {
    private final Semaphore permit = new Semaphore(0);
    private final Runnable work;
    private CompletableFuture<?> awaited = CompletableFuture.completedFuture(null);

    Worker(Runnable work) {
      this.work = work;
      setDaemon(true);
    }

    @Override
    public void run() {
      permit.acquireUninterruptibly();
      try {
        work.run();
      } finally {
        workers.remove(this);
        streamThread.release();
      }
    }

    void pause() {
      streamThread.release();
      permit.acquireUninterruptibly();
    }
  }

  SeededScheduler(Random random) {
    this.random = random;
  }

  @Override
  public void execute(Runnable work) {
    Worker worker = new Worker(work);
    workers.add(worker);
    worker.start();
  }

  @Override
  public long nanoTime() {
    if (Thread.currentThread() instanceof Worker worker && random.nextInt(4) == 0) {
      worker.pause();
    }
    nanos += random.nextLong(MAX_JUMP_NANOS);
    return nanos;
  }

  @Override
  public void await(CompletableFuture<?> done) {
    Worker worker = (Worker) Thread.currentThread();
    waits++;
    worker.awaited = done;
    worker.pause();
  }

  /** How often a worker has waited for the stream thread. */
  int waits() {
    return waits;
  }

  /** Lets one worker run until it pauses or ends. Returns false if none can run. */
  boolean step() {
    List<Worker> runnable = workers.stream().filter(worker -> worker.awaited.isDone()).toList();
    if (runnable.isEmpty()) {
      return false;
    }
    runnable.get(random.nextInt(runnable.size())).permit.release();
    streamThread.acquireUninterruptibly();
    return true;
  }
}
