package io.tagstream.streams.events;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.tagstream.avro.internal.EventIntervals;
import io.tagstream.io.Codec;
import java.nio.ByteBuffer;
import java.util.List;

/** Stores values that each cover a time interval of one sequence, and finds them by overlap. */
final class IntervalIndex {
  private static final Codec<EventIntervals> SUMMARIES = new Codec<>(EventIntervals::new);

  private final EventStore store;
  private final EventStore.Kind kind;

  IntervalIndex(EventStore store, EventStore.Kind kind) {
    this.store = store;
    this.kind = kind;
  }

  /** Stores a value for an interval, both ends inclusive, and returns its key. */
  byte[] add(SequenceKey sequence, long first, long last, byte[] value) {
    EventIntervals summary =
        requireNonNullElseGet(store.get(kind.key(sequence), SUMMARIES), EventIntervals::new);
    byte[] key = kind.key(sequence, first, summary.getAdded());
    store.put(key, value);
    store.put(
        kind.key(sequence),
        SUMMARIES.encode(
            new EventIntervals(
                summary.getAdded() + 1,
                summary.getRemoved(),
                Math.max(summary.getLongest(), last - first))));
    return key;
  }

  void remove(byte[] key) {
    byte[] summaryKey = kind.key(EventStore.owner(key));
    EventIntervals summary = requireNonNull(store.get(summaryKey, SUMMARIES));
    summary.setRemoved(summary.getRemoved() + 1);
    store.delete(key);
    if (summary.getRemoved() == summary.getAdded()) {
      store.delete(summaryKey);
    } else {
      store.put(summaryKey, SUMMARIES.encode(summary));
    }
  }

  /**
   * The keys of all values that overlap an interval, in order of start. Some that end before it may
   * be included.
   */
  List<byte[]> candidates(SequenceKey sequence, long first, long last, int limit) {
    EventIntervals summary = store.get(kind.key(sequence), SUMMARIES);
    return summary == null
        ? List.of()
        : store.keys(
            kind.key(sequence, Math.max(0, first - summary.getLongest())),
            kind.key(sequence, last + 1),
            limit);
  }

  /** A number that is greater for the one of a sequence's keys that was added later. */
  static long insertionOrder(byte[] key) {
    return ByteBuffer.wrap(key).getLong(key.length - Long.BYTES);
  }
}
