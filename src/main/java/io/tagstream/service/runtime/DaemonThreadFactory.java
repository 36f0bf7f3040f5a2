package io.tagstream.service.runtime;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Makes daemon threads named {@code tagstream-PURPOSE-1}, {@code tagstream-PURPOSE-2}, and so on.
 */
final class DaemonThreadFactory implements ThreadFactory {
  private final String purpose;
  private final AtomicInteger created = new AtomicInteger();

  DaemonThreadFactory(String purpose) {
    this.purpose = purpose;
  }

  @Override
  public Thread newThread(Runnable task) {
    Thread thread = new Thread(task, "tagstream-" + purpose + "-" + created.incrementAndGet());
    thread.setDaemon(true);
    return thread;
  }
}
