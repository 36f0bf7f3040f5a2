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

/** Ends the process. Being told to stop is how a server is meant to end, so that has status 0. */
final class ProcessExit {
  private static final long CLOSE_TIMEOUT_MILLIS = 9_000;
  private static final long MONITOR_INTERVAL_MILLIS = 250;
  private static final String STOPPED = "tagstream: the service has stopped: ";
  // Made beforehand, as a full heap has no room for a message.
  private static final byte[] OUT_OF_MEMORY_MESSAGE =
      (STOPPED + Terminal.OUT_OF_MEMORY + "\n").getBytes(UTF_8);
  private static final PrintStream UNBUFFERED =
      new PrintStream(new FileOutputStream(FileDescriptor.err), false, UTF_8);
  private static volatile boolean exiting;
  private static volatile boolean stopping;

  private ProcessExit() {}

  /**
   * Closes a server however the process comes to end, short of {@code kill -9}, and ends the
   * process when any thread dies.
   */
  static <T extends Closeable> T closeAtExit(T server) {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(server), "tagstream-shutdown-hook"));
    // Linking a call for the first time takes memory too.
    UNBUFFERED.write(OUT_OF_MEMORY_MESSAGE, 0, 0);
    Thread.setDefaultUncaughtExceptionHandler(ProcessExit::haltOnUncaught);
    Thread monitor = new Thread(ProcessExit::monitorKafkaThreads, "tagstream-kafka-thread-monitor");
    monitor.setDaemon(true);
    monitor.start();
    return server;
  }

  /**
   * Kafka's network threads only log their own death, which leaves their clients waiting for ever.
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
   * Halts, since closing takes threads and memory that may be gone. Threads that die together take
   * turns, or one would halt before another has spoken.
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
