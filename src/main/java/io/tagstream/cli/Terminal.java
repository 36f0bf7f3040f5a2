package io.tagstream.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.data.Refusal;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Locale;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Results on one stream as UTF-8; messages and a progress bar on the other. */
final class Terminal {
  static final String OUT_OF_MEMORY =
      "out of memory; raise the heap with JAVA_OPTS, such as JAVA_OPTS=-Xmx4g";

  private static final int BAR_WIDTH = 30;
  private static final long REDRAW_NANOS = 100_000_000;
  private static final String ERASE_LINE = "\r\033[K";

  private final OutputStream results;
  private final PrintStream messages;
  private final boolean interactive;
  private long nextDraw = System.nanoTime();
  private int lastTenth = -1;
  private boolean barShown;
  private boolean failed;

  Terminal(OutputStream results, PrintStream messages, boolean interactive) {
    this.results = new BufferedOutputStream(results, 1 << 16);
    this.messages = messages;
    this.interactive = interactive;
  }

  /** Writes whole lines of results, to be flushed later. */
  void write(byte[] lines) throws IOException {
    eraseBar();
    results.write(lines);
  }

  void print(String format, Object... values) throws IOException {
    write((String.format(Locale.ROOT, format, values) + "\n").getBytes(UTF_8));
    flush();
  }

  void flush() throws IOException {
    eraseBar();
    results.flush();
  }

  void note(String message) {
    eraseBar();
    messages.println(message);
  }

  /** Reports a failure in one line, and makes the exit status 1. */
  void fail(Throwable failure) {
    failed = true;
    String cause = describe(failure);
    if (cause == null) {
      note("tagstream: internal error; please report it");
      failure.printStackTrace(messages);
    } else if (!cause.equals("Broken pipe")) {
      note("tagstream: " + Refusal.printable(cause));
    }
  }

  /** Null for an internal error, which no user could have caused. */
  private static @Nullable String describe(Throwable failure) {
    if (failure instanceof NoSuchFileException missing) {
      return missing.getFile() + ": no such file";
    }
    if (failure instanceof AccessDeniedException denied) {
      return denied.getFile() + ": permission denied";
    }
    if (failure instanceof OutOfMemoryError) {
      return OUT_OF_MEMORY;
    }
    if (failure instanceof KafkaException) {
      return "Kafka: "
          + failure.getMessage()
          + (failure.getCause() == null ? "" : ": " + failure.getCause().getMessage());
    }
    return failure instanceof Refusal || failure instanceof IOException
        ? String.valueOf(failure.getMessage())
        : null;
  }

  boolean hasFailed() {
    return failed;
  }

  /** Draws a bar, on a terminal only. The fraction is NaN where the end is unknown. */
  void progress(String doing, long count, double fraction) {
    if (interactive && System.nanoTime() - nextDraw >= 0) {
      nextDraw = System.nanoTime() + REDRAW_NANOS;
      int filled = (int) (Math.min(1, fraction) * BAR_WIDTH);
      String bar =
          "["
              + "#".repeat(filled)
              + "-".repeat(BAR_WIDTH - filled)
              + "] "
              + (int) (100 * fraction)
              + "% ";
      messages.print(ERASE_LINE + doing + " " + (Double.isNaN(fraction) ? "" : bar) + count);
      messages.flush();
      barShown = true;
    }
  }

  /**
   * The same for work that may take minutes. Without a terminal, it writes a line for each tenth.
   */
  void longProgress(String doing, long count, double fraction) {
    int tenth = (int) (10 * fraction);
    if (interactive) {
      progress(doing, count, fraction);
    } else if (tenth != lastTenth) {
      lastTenth = tenth;
      note(doing + ": " + (int) (100 * fraction) + "%");
    }
  }

  private void eraseBar() {
    if (barShown) {
      messages.print(ERASE_LINE);
      messages.flush();
      barShown = false;
    }
  }

  PrintWriter resultWriter() {
    return new PrintWriter(results, true, UTF_8);
  }

  PrintWriter messageWriter() {
    return new PrintWriter(messages, true, UTF_8);
  }
}
