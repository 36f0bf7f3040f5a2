package io.tagstream.cli;

import io.tagstream.io.corpus.Corpus;
import io.tagstream.io.corpus.common.Entry;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Processes a corpus in batches on every core, in constant memory, and delivers the results in
 * order.
 */
final class ParallelBatches {
  private static final int CORES = Runtime.getRuntime().availableProcessors();
  private static final int MAX_BATCH_BYTES = 64 << 10;

  /** Receives a batch's results. */
  interface Receiver<R> {
    void accept(List<Entry> entries, R results) throws IOException;
  }

  private record ProcessedBatch<R>(List<Entry> entries, R results) {}

  private ParallelBatches() {}

  /** The work is done on other threads, and the receiver runs on this one. */
  static <R> void run(Corpus corpus, Function<List<Entry>, R> work, Receiver<R> receiver)
      throws IOException {
    BlockingQueue<Future<@Nullable ProcessedBatch<R>>> queue = new ArrayBlockingQueue<>(2 * CORES);
    ExecutorService threads = Executors.newFixedThreadPool(CORES + 1, ParallelBatches::daemon);
    try {
      threads.submit(
          () ->
              read(
                  corpus,
                  batch -> threads.submit(() -> new ProcessedBatch<>(batch, work.apply(batch))),
                  queue));
      for (ProcessedBatch<R> done = queue.take().get(); done != null; done = queue.take().get()) {
        receiver.accept(done.entries, done.results);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException cause) {
        throw cause;
      }
      if (e.getCause() instanceof Error cause) {
        throw cause;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } finally {
      threads.shutdownNow();
    }
  }

  /** Queues a future for each batch, then one that is null or holds what stopped the reading. */
  private static <T> boolean read(
      Corpus corpus,
      Function<List<Entry>, Future<@Nullable T>> start,
      BlockingQueue<Future<@Nullable T>> queue)
      throws InterruptedException {
    List<Entry> batch = new ArrayList<>();
    CompletableFuture<@Nullable T> end = CompletableFuture.completedFuture(null);
    try {
      long batchStart = 0;
      for (Entry entry = corpus.next(); entry != null; entry = corpus.next()) {
        batch.add(entry);
        // A pipe may stay empty for long, so a partial batch does not wait for more.
        if (corpus.bytesRead() - batchStart >= MAX_BATCH_BYTES || !corpus.isReady()) {
          queue.put(start.apply(batch));
          batch = new ArrayList<>();
          batchStart = corpus.bytesRead();
        }
      }
    } catch (IOException | RuntimeException | Error e) {
      end = CompletableFuture.failedFuture(e);
    }
    if (!batch.isEmpty()) {
      queue.put(start.apply(batch));
    }
    queue.put(end);
    return true;
  }

  private static Thread daemon(Runnable task) {
    Thread thread = new Thread(task, "tagstream-corpus");
    thread.setDaemon(true);
    return thread;
  }
}
