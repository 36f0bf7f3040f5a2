package io.tagstream.streams.events;

import static java.util.Objects.requireNonNullElseGet;

import io.tagstream.avro.internal.EventClock;
import io.tagstream.io.Codec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Event time on one events partition, and the sessions that wait on it. Each partition has its own,
 * since the order in which partitions are read is a matter of chance.
 */
final class EventTime {
  private static final Codec<EventClock> CLOCKS = new Codec<>(EventClock::new);

  /** The clock follows the median of this many timestamps, so that a wild one does not move it. */
  private static final int WITNESSES = 5;

  private final EventStore store;
  private final byte[] key;
  private final EventClock clock;
  private final EventTimers timers;

  EventTime(EventStore store, int partition) {
    this.store = store;
    this.key = EventStore.Kind.CLOCK.key(partition);
    this.clock =
        requireNonNullElseGet(
            store.get(key, CLOCKS),
            () -> new EventClock(0L, new ArrayList<>(Collections.nCopies(WITNESSES, 0L))));
    this.timers = new EventTimers(store, EventStore.Kind.END_TIMER, partition);
  }

  /** Those of every partition that has had an event. */
  static Map<Integer, EventTime> restore(EventStore store) {
    Map<Integer, EventTime> times = new TreeMap<>();
    for (byte[] key :
        store.keys(
            EventStore.Kind.CLOCK.key(0),
            EventStore.Kind.CLOCK.key(Integer.MAX_VALUE),
            Integer.MAX_VALUE)) {
      int partition = ByteBuffer.wrap(key).getInt(key.length - Integer.BYTES);
      times.put(partition, new EventTime(store, partition));
    }
    return times;
  }

  long now() {
    return clock.getTime();
  }

  EventTimers timers() {
    return timers;
  }

  void observe(long timestamp) {
    List<Long> recent = new ArrayList<>(clock.getRecent().subList(1, WITNESSES));
    recent.add(timestamp);
    clock.setRecent(List.copyOf(recent));
    Collections.sort(recent);
    clock.setTime(Math.max(clock.getTime(), recent.get(WITNESSES / 2)));
    store.put(key, CLOCKS.encode(clock));
  }
}
