package io.tagstream.streams.events;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** A stored queue of timers, which costs by those that are due. Equal timers are one. */
final class EventTimers {
  private final EventStore store;
  private final EventStore.Kind kind;
  private final int queue;

  /** No timer is earlier. Searching from here skips the store's marks of deleted ones. */
  private long earliest;

  EventTimers(EventStore store, EventStore.Kind kind, int queue) {
    this.store = store;
    this.kind = kind;
    this.queue = queue;
  }

  void set(long time, byte[] subject) {
    byte[] start = kind.key(queue, time);
    store.put(
        ByteBuffer.allocate(start.length + subject.length).put(start).put(subject).array(),
        new byte[0]);
    earliest = Math.min(earliest, time);
  }

  /** Removes the first timers up to a time, inclusive, and hands over their subjects. */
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
