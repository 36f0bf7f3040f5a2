package io.tagstream.streams.learner;

import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * How other threads reach a task's store and topics, which only its stream thread may touch. Jobs
 * run in order, and each falls within one transaction.
 */
final class StreamThreadMailbox {
  /** A job holds a part or so, which makes this a bound on memory too. */
  private static final int CAPACITY = 64;

  private static final long SERVING_NANOS = Duration.ofMillis(50).toNanos();

  private final Thread streamThread = Thread.currentThread();
  private final BlockingQueue<Runnable> jobs = new ArrayBlockingQueue<>(CAPACITY);
  private final CompletableFuture<Void> closed = new CompletableFuture<>();
  private long restUntil = System.nanoTime();
  private long rounds;

  /** Leaves a job for the stream thread. */
  void post(Runnable job) {
    if (Thread.currentThread() == streamThread) {
      job.run();
      return;
    }
    try {
      do {
        checkOpen();
      } while (!jobs.offer(job, 100, TimeUnit.MILLISECONDS));
    } catch (InterruptedException e) {
      throw new CancellationException();
    }
  }

  /** The same, and waits for its answer. */
  <T> T ask(Supplier<T> question) {
    CompletableFuture<T> answer = new CompletableFuture<>();
    post(() -> answer.complete(question.get()));
    CompletableFuture.anyOf(answer, closed).join();
    checkOpen();
    return answer.join();
  }

  /** Returns once Kafka Streams has had its chance to commit, which it takes between two ticks. */
  void awaitCommit() {
    long posted = ask(() -> rounds);
    while (Thread.currentThread() != streamThread && ask(() -> rounds) < posted + 2) {
      checkOpen();
    }
  }

  /** Does some work on this thread, and then tells the stream thread how it ended. */
  void attend(Runnable work, Runnable done, Consumer<Throwable> failed) {
    try {
      checkOpen();
      post(outcome(work, done, failed));
    } catch (CancellationException gone) {
      // There is nobody left to tell.
    }
  }

  private static Runnable outcome(Runnable work, Runnable done, Consumer<Throwable> failed) {
    try {
      work.run();
      return done;
    } catch (CancellationException gone) {
      throw gone;
    } catch (RuntimeException | Error failure) {
      return () -> failed.accept(failure);
    }
  }

  /** Stops work for a task that is gone; its next owner does it again. */
  void checkOpen() {
    if (closed.isDone()) {
      throw new CancellationException();
    }
  }

  /**
   * Runs the waiting jobs, but never for so long that a transaction would grow old. It then rests
   * for as long, since Kafka Streams may otherwise take a single record between two calls.
   */
  void serve() {
    long start = System.nanoTime();
    if (start - restUntil < 0) {
      return;
    }
    rounds++;
    while (!jobs.isEmpty() && System.nanoTime() - start < SERVING_NANOS) {
      jobs.remove().run();
    }
    long end = System.nanoTime();
    restUntil = end + Math.min(end - start, SERVING_NANOS);
  }

  void close() {
    closed.complete(null);
    jobs.clear();
  }
}
