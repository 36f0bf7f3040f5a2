package io.tagstream.bench;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.function.Function;

/** The wall time of some work on this thread, and the bytes that it allocated. */
record Cost(double seconds, long bytes) {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  /** Keeps results in use, so that the compiler cannot drop the work. */
  private static Object result;

  /** What is timed. */
  interface Work {
    void run() throws Exception;
  }

  static Cost of(Work work) throws Exception {
    long allocated = THREADS.getCurrentThreadAllocatedBytes();
    long start = System.nanoTime();
    work.run();
    return new Cost(secondsSince(start), THREADS.getCurrentThreadAllocatedBytes() - allocated);
  }

  static <T> Cost ofEach(List<T> inputs, Function<T, ?> work) throws Exception {
    return of(() -> inputs.forEach(input -> result = work.apply(input)));
  }

  static double secondsSince(long nanoTime) {
    return (System.nanoTime() - nanoTime) / 1e9;
  }
}
