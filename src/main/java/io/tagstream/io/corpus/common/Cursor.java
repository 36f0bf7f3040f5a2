package io.tagstream.io.corpus.common;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A place in a stream of text that can look ahead. It works on bytes, so that a line which is too
 * long or not UTF-8 spoils only itself. Every kind of line end reads as one line feed.
 */
public final class Cursor {
  public static final int END = -1;
  private static final int WINDOW_BYTES = 1 << 16;

  private final InputStream in;
  private final byte[] window = new byte[WINDOW_BYTES];
  private final TruncatingBuffer buffer = new TruncatingBuffer();
  private int position;
  private int limit;
  private boolean ended;
  private long line = 1;
  private long beforeWindow;

  public Cursor(InputStream in) throws IOException {
    this.in = in;
    if (peek(0) == 0xEF && peek(1) == 0xBB && peek(2) == 0xBF) {
      position = 3;
    }
  }

  /** The number of the line that the next byte is on. */
  public long line() {
    return line;
  }

  public long offset() {
    return beforeWindow + position;
  }

  /** Whether anything but white space can be read without waiting. */
  public boolean isReady() throws IOException {
    for (int i = position; i < limit; i++) {
      if ((window[i] & 0xFF) > ' ') {
        return true;
      }
    }
    return in.available() > 0;
  }

  /** A byte yet to be read, or {@link #END} beyond the stream or the window. */
  public int peek(int ahead) throws IOException {
    while (position + ahead >= limit) {
      if (!fill()) {
        return END;
      }
    }
    return window[position + ahead] & 0xFF;
  }

  public int read() throws IOException {
    int value = peek(0);
    if (value == END) {
      return END;
    }
    position++;
    if (value == '\r') {
      // Python's csv module ends lines with CR CR LF on Windows.
      if (peek(0) == '\r' && peek(1) == '\n') {
        position += 2;
      } else if (peek(0) == '\n') {
        position++;
      }
    } else if (value != '\n') {
      return value;
    }
    line++;
    return '\n';
  }

  public @Nullable Line readLine() throws IOException {
    if (peek(0) == END) {
      return null;
    }
    do {
      int end = position;
      while (end < limit && window[end] != '\n' && window[end] != '\r') {
        end++;
      }
      buffer.add(window, position, end);
      position = end;
    } while (position == limit && fill());
    Line read = Line.of(line, buffer.take());
    read();
    return read;
  }

  /** The first lines, as many as fit the window, left unread. */
  public List<Line> preview(int count) throws IOException {
    int length = 0;
    for (int feeds = 0; feeds < count && peek(length) != END; length++) {
      feeds += peek(length) == '\n' ? 1 : 0;
    }
    Cursor copy = new Cursor(new ByteArrayInputStream(window, position, length));
    List<Line> lines = new ArrayList<>();
    for (Line next = copy.readLine(); next != null; next = copy.readLine()) {
      lines.add(next);
    }
    int whole = length == WINDOW_BYTES && lines.size() > 1 ? lines.size() - 1 : lines.size();
    return lines.subList(0, Math.min(count, whole));
  }

  private boolean fill() throws IOException {
    System.arraycopy(window, position, window, 0, limit - position);
    beforeWindow += position;
    limit -= position;
    position = 0;
    if (ended || limit == window.length) {
      return false;
    }
    int count = in.read(window, limit, window.length - limit);
    ended = count < 0;
    limit += Math.max(count, 0);
    return !ended;
  }
}
