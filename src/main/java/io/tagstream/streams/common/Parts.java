package io.tagstream.streams.common;

import io.tagstream.data.Refusal;
import io.tagstream.io.AtomicFile;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.util.Enumeration;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A long stream of bytes as parts that any broker accepts. */
public final class Parts {
  public static final int PART_BYTES = 256 << 10;

  /** Up to so many parts cannot be what fills the heap, so they are read without a check. */
  private static final int SMALL_PARTS = 4;

  /** Receives the parts in order. */
  public interface Receiver {
    void accept(int index, byte[] part, boolean last);
  }

  /** How much was written. */
  public record Written(int parts, long bytes) {}

  private Parts() {}

  public static Written write(AtomicFile.Content content, Receiver receiver) {
    Splitter splitter = new Splitter(receiver);
    try {
      content.writeTo(splitter);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    splitter.emit(true);
    return new Written(splitter.parts, splitter.bytes);
  }

  /** Fetches each part as it is reached. A missing one is refused. */
  public static InputStream read(int count, IntFunction<byte @Nullable []> parts) {
    return new SequenceInputStream(
        new Enumeration<InputStream>() {
          private int next;

          @Override
          public boolean hasMoreElements() {
            return next < count;
          }

          @Override
          public InputStream nextElement() {
            int index = next;
            // After a failure, closing the stream must not go on to the later parts.
            next = count;
            if (index >= SMALL_PARTS) {
              Heap.checkRoom();
            }
            byte[] part = parts.apply(index);
            if (part == null) {
              throw new Refusal("part " + (index + 1) + " of " + count + " is missing");
            }
            next = index + 1;
            return new ByteArrayInputStream(part);
          }
        });
  }

  private static final class Splitter extends OutputStream {
    private final ByteArrayOutputStream part = new ByteArrayOutputStream();
    private final Receiver receiver;
    private int parts;
    private long bytes;

    Splitter(Receiver receiver) {
      this.receiver = receiver;
    }

    @Override
    public void write(int value) {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] more, int start, int length) {
      for (int done = 0; done < length; ) {
        if (part.size() == PART_BYTES) {
          emit(false);
        }
        int taken = Math.min(length - done, PART_BYTES - part.size());
        part.write(more, start + done, taken);
        done += taken;
      }
    }

    void emit(boolean last) {
      bytes += part.size();
      receiver.accept(parts++, part.toByteArray(), last);
      part.reset();
    }
  }
}
