package io.tagstream.streams.learner;

import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs other threads' jobs on the stream thread, which alone may touch a task's store and topics.
 * Jobs run in order, and each falls within one transaction.
 */
final class StreamThreadMailbox {
  /** A job holds about one part, so this bounds memory too. */
  private static final int CAPACITY = 64;

  private static final long DRAIN_NANOS = Duration.ofMillis(50).toNanos();

  private final Thread streamThread = Thread.currentThread();
  private final Queue<Runnable> jobs = new LinkedBlockingQueue<>();
  private final CompletableFuture<Void> closed = new CompletableFuture<>();
  private final WorkerScheduler scheduler;
  private long pausedUntil;
  private long drains;

  StreamThreadMailbox(WorkerScheduler scheduler) {
    this.scheduler = scheduler;
    this.pausedUntil = scheduler.nanoTime();
  }

  /** Queues a job. If the mailbox is full, waits until the job has run. */
  void post(Runnable job) {
    CompletableFuture<Boolean> done =
        submit(
            () -> {
              job.run();
              return true;
            });
    if (jobs.size() > CAPACITY) {
      await(done);
    }
  }

  /** Queues a job, and waits for its result. */
  <T> T call(Supplier<T> job) {
    return await(submit(job));
  }

  /** Queues a job, and returns what waits for its result. */
  <T> Supplier<T> callAhead(Supplier<T> job) {
    CompletableFuture<T> result = submit(job);
    return () -> await(result);
  }

  private <T> CompletableFuture<T> submit(Supplier<T> job) {
    checkOpen();
    if (Thread.currentThread() == streamThread) {
      return CompletableFuture.completedFuture(job.get());
    }
    CompletableFuture<T> result = new CompletableFuture<>();
    jobs.add(() -> result.complete(job.get()));
    return result;
  }

  private <T> T await(CompletableFuture<T> result) {
    scheduler.await(CompletableFuture.anyOf(result, closed));
    checkOpen();
    return result.join();
  }

  /**
   * Returns once Kafka Streams has had the chance to make a commit that was requested. It commits
   * between two rounds of punctuation, and one round drains the mailbox twice at most.
   */
  void awaitCommit() {
    long requested = call(() -> drains);
    while (Thread.currentThread() != streamThread && call(() -> drains) < requested + 2) {
      checkOpen();
    }
  }

  /** Does some work on a worker thread, and then gives the stream thread its failure, or null. */
  void runOnWorker(Runnable work, Consumer<@Nullable Throwable> then) {
    scheduler.execute(
        () -> {
          try {
            checkOpen();
            Throwable failure = failureOf(work);
            post(() -> then.accept(failure));
          } catch (CancellationException taskClosed) {
            // The task's next owner does the work again.
          }
        });
  }

  private static @Nullable Throwable failureOf(Runnable work) {
    try {
      work.run();
      return null;
    } catch (CancellationException taskClosed) {
      throw taskClosed;
    } catch (RuntimeException | Error failure) {
      return failure;
    }
  }

  /** Throws {@link CancellationException} once the task is closed. */
  void checkOpen() {
    if (closed.isDone()) {
      throw new CancellationException();
    }
  }

  /**
   * Runs queued jobs for a short time, so that no transaction stays open for long. It then pauses
   * for as long as it ran: Kafka Streams may otherwise process just one record between two calls.
   */
  void drain() {
    long start = scheduler.nanoTime();
    if (start - pausedUntil < 0) {
      return;
    }
    drains++;
    while (!jobs.isEmpty() && scheduler.nanoTime() - start < DRAIN_NANOS) {
      jobs.remove().run();
    }
    long end = scheduler.nanoTime();
    pausedUntil = end + Math.min(end - start, DRAIN_NANOS);
  }

  void close() {
    closed.complete(null);
    jobs.clear();
  }
}
