package io.tagstream.io;

import io.tagstream.data.Refusal;
import java.io.ByteArrayOutputStream;

/** Bytes in memory, refused as soon as they pass a limit and not once they have filled the heap. */
final class BoundedBuffer extends ByteArrayOutputStream {
  static final int UNLIMITED = Integer.MAX_VALUE;

  private final int limit;

  BoundedBuffer(int limit) {
    super(0);
    this.limit = limit;
  }

  static Refusal tooLarge(int limit) {
    return new Refusal("it is over " + limit + " bytes");
  }

  @Override
  public synchronized void write(byte[] bytes, int start, int length) {
    if (length > limit - count) {
      throw tooLarge(limit);
    }
    super.write(bytes, start, length);
  }
}
