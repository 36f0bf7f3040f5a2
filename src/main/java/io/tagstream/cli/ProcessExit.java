package io.tagstream.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.utils.internals.KafkaThread;

/**
 * Handles the end of the process. A server that a signal stops exits with status 0, and one that
 * loses a thread with status 1.
 */
final class ProcessExit {
  private static final long CLOSE_TIMEOUT_MILLIS = 9_000;
  private static final long MONITOR_INTERVAL_MILLIS = 250;
  private static final String STOPPED = "tagstream: the service has stopped: ";
  // Allocated in advance, since a full heap has no space for a message.
  private static final byte[] OUT_OF_MEMORY_MESSAGE =
      (STOPPED + Terminal.OUT_OF_MEMORY + "\n").getBytes(UTF_8);
  private static final PrintStream UNBUFFERED =
      new PrintStream(new FileOutputStream(FileDescriptor.err), false, UTF_8);
  private static volatile boolean exiting;
  private static volatile boolean stopping;

  private ProcessExit() {}

  /**
   * Closes the server at any exit other than {@code kill -9}. From now on, an uncaught exception in
   * any thread halts the process.
   */
  static <T extends Closeable> T closeAtExit(T server) {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(server), "tagstream-shutdown-hook"));
    // Links this call now, because linking allocates memory too.
    UNBUFFERED.write(OUT_OF_MEMORY_MESSAGE, 0, 0);
    Thread.setDefaultUncaughtExceptionHandler(ProcessExit::haltOnUncaught);
    Thread monitor = new Thread(ProcessExit::monitorKafkaThreads, "tagstream-kafka-thread-monitor");
    monitor.setDaemon(true);
    monitor.start();
    return server;
  }

  /**
   * Replaces the uncaught-exception handler of each Kafka network thread. Kafka's own handler only
   * logs, and the thread's client would then hang. This is a plain thread because it must outlive
   * any service, and run for a broker alone too.
   */
  private static void monitorKafkaThreads() {
    while (true) {
      Thread[] threads = new Thread[2 * Thread.activeCount()];
      Thread.enumerate(threads);
      for (Thread thread : threads) {
        if (thread instanceof KafkaThread) {
          thread.setUncaughtExceptionHandler(ProcessExit::haltOnUncaught);
        }
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(MONITOR_INTERVAL_MILLIS));
    }
  }

  /**
   * Halts, since a clean shutdown needs threads and memory that may be gone. Synchronized so that a
   * second failing thread cannot halt before the first has printed its message.
   */
  private static synchronized void haltOnUncaught(Thread thread, Throwable cause) {
    if (stopping) {
      return;
    }
    try {
      System.err.println(STOPPED + "thread " + thread.getName() + " died of " + cause);
    } catch (Error outOfMemory) {
      UNBUFFERED.write(OUT_OF_MEMORY_MESSAGE, 0, OUT_OF_MEMORY_MESSAGE.length);
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  private static void stop(Closeable server) {
    boolean signalled = !exiting;
    stopping = true;
    try {
      CompletableFuture.runAsync(
              () -> close(server), task -> new Thread(task, "tagstream-shutdown").start())
          .get(CLOSE_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException | ExecutionException | TimeoutException e) {
      System.err.println("tagstream: did not stop cleanly, which loses nothing: " + e);
      Runtime.getRuntime().halt(1);
    }
    // Halting is the only way to set the status now, but it skips deleting temporary files.
    if (signalled) {
      Runtime.getRuntime().halt(0);
    }
  }

  private static void close(Closeable server) {
    try {
      server.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void exit(int status) {
    exiting = true;
    System.exit(status);
  }
}
