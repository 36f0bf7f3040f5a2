package io.tagstream.cli;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Ends the process. Being told to stop is how a server is meant to end, so that has status 0. */
final class Lifetime {
  private static final long GRACE_MILLIS = 20_000;

  private static volatile boolean exiting;

  private Lifetime() {}

  /** Closes a server however the process comes to end, short of {@code kill -9}. */
  static <T extends Closeable> T closeAtExit(T server) {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(server), "shutdown"));
    return server;
  }

  private static void stop(Closeable server) {
    boolean signalled = !exiting;
    try {
      CompletableFuture.runAsync(() -> close(server), task -> new Thread(task).start())
          .get(GRACE_MILLIS, TimeUnit.MILLISECONDS);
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
