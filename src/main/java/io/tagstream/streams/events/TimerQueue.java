package io.tagstream.streams.events;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * A queue of timers in the store. Firing reads only those that are due. Timers with the same time
 * and payload are merged.
 */
final class TimerQueue {
  private final EventStore store;
  private final EventStore.Kind kind;
  private final int queue;

  /** No timer is earlier. Scans start here, and so skip the tombstones of fired timers. */
  private long earliest;

  TimerQueue(EventStore store, EventStore.Kind kind, int queue) {
    this.store = store;
    this.kind = kind;
    this.queue = queue;
  }

  void set(long time, byte[] payload) {
    byte[] start = kind.key(queue, time);
    store.put(
        ByteBuffer.allocate(start.length + payload.length).put(start).put(payload).array(),
        new byte[0]);
    earliest = Math.min(earliest, time);
  }

  /**
   * Removes up to {@code limit} timers due by a time, inclusive, and passes their payloads to the
   * action.
   */
  void fire(long until, int limit, Consumer<byte[]> action) {
    if (until < earliest) {
      return;
    }
    byte[] from = kind.key(queue, earliest);
    List<byte[]> due = store.keys(from, kind.key(queue, until + 1), limit);
    earliest =
        due.size() < limit
            ? until + 1
            : ByteBuffer.wrap(due.get(limit - 1)).getLong(from.length - Long.BYTES);
    for (byte[] key : due) {
      store.delete(key);
      action.accept(Arrays.copyOfRange(key, from.length, key.length));
    }
  }
}
