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
 * The event time of one partition of the events topic, with the timers that end its sessions. Each
 * partition has its own, since partitions are read in no fixed order.
 */
final class EventTimeWatermark {
  private static final Codec<EventClock> CLOCKS = new Codec<>(EventClock::new);

  /**
   * The watermark follows the median of this many timestamps, so that an outlier does not move it.
   */
  private static final int MEDIAN_WINDOW = 5;

  private final EventStore store;
  private final byte[] key;
  private final EventClock clock;
  private final TimerQueue sessionEndTimers;

  EventTimeWatermark(EventStore store, int partition) {
    this.store = store;
    this.key = EventStore.Kind.CLOCK.key(partition);
    this.clock =
        requireNonNullElseGet(
            store.get(key, CLOCKS),
            () -> new EventClock(0L, new ArrayList<>(Collections.nCopies(MEDIAN_WINDOW, 0L))));
    this.sessionEndTimers = new TimerQueue(store, EventStore.Kind.END_TIMER, partition);
  }

  /** The watermark of every partition that has had an event. */
  static Map<Integer, EventTimeWatermark> restore(EventStore store) {
    Map<Integer, EventTimeWatermark> watermarks = new TreeMap<>();
    for (byte[] key :
        store.keys(
            EventStore.Kind.CLOCK.key(0),
            EventStore.Kind.CLOCK.key(Integer.MAX_VALUE),
            Integer.MAX_VALUE)) {
      int partition = ByteBuffer.wrap(key).getInt(key.length - Integer.BYTES);
      watermarks.put(partition, new EventTimeWatermark(store, partition));
    }
    return watermarks;
  }

  long now() {
    return clock.getTime();
  }

  TimerQueue sessionEndTimers() {
    return sessionEndTimers;
  }

  void observe(long timestamp) {
    List<Long> recent = new ArrayList<>(clock.getRecent().subList(1, MEDIAN_WINDOW));
    recent.add(timestamp);
    clock.setRecent(List.copyOf(recent));
    Collections.sort(recent);
    clock.setTime(Math.max(clock.getTime(), recent.get(MEDIAN_WINDOW / 2)));
    store.put(key, CLOCKS.encode(clock));
  }
}
