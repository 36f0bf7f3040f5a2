package io.tagstream.io.corpus.common;

import io.tagstream.data.Limits;
import java.util.Arrays;

/** Collects bytes, but only one more than a record may have: enough to tell that it is too long. */
public final class TruncatingBuffer {
  private static final int MAX_BYTES = Limits.RECORD_BYTES + 1;

  private byte[] bytes = new byte[1024];
  private int size;

  public void add(int value) {
    if (makeRoom(1) > 0) {
      bytes[size++] = (byte) value;
    }
  }

  public void add(byte[] source, int from, int to) {
    int count = makeRoom(to - from);
    System.arraycopy(source, from, bytes, size, count);
    size += count;
  }

  /** What was collected; the buffer is empty afterwards. */
  public byte[] take() {
    byte[] taken = Arrays.copyOf(bytes, size);
    size = 0;
    return taken;
  }

  private int makeRoom(int wanted) {
    int count = Math.min(wanted, MAX_BYTES - size);
    if (size + count > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.min(2 * (size + count), MAX_BYTES));
    }
    return count;
  }
}
