package io.tagstream.streams.events;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tagstream.avro.FeedbackRecord;
import io.tagstream.avro.internal.EventRange;
import io.tagstream.data.Refusal;
import io.tagstream.io.Codec;
import io.tagstream.io.Events;
import io.tagstream.io.Records;
import io.tagstream.streams.common.Outbox;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.SourceRecord;
import io.tagstream.streams.common.TopologyContext;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps labelled time ranges for a while, since a range may arrive before some or all of its
 * events.
 */
final class PendingRanges {
  private static final Codec<EventRange> RANGES = new Codec<>(EventRange::new);

  private final EventStore store;
  private final Outbox outbox;
  private final IntervalIndex pending;
  private final TimerQueue expiries;
  private final long wait;
  private final long retention;

  /** The wall-clock time at which the events consumer was last seen to lag. */
  private long lastLaggingAt;

  PendingRanges(TopologyContext topology, EventStore store, Outbox outbox) {
    this.store = store;
    this.outbox = outbox;
    this.pending = new IntervalIndex(store, EventStore.Kind.RANGE);
    this.expiries = new TimerQueue(store, EventStore.Kind.RANGE_TIMER, 0);
    this.wait = topology.duration(EventTopology.FEEDBACK_WAIT).toMillis();
    this.retention = topology.duration(EventTopology.RETENTION).toMillis();
    this.lastLaggingAt = outbox.now();
  }

  /** The range in a record that the router has checked. */
  static EventRange read(SourceRecord source) {
    FeedbackRecord feedback = Records.FEEDBACK.decode(source.plain());
    return new EventRange(
        Math.max(0, feedback.getFrom()),
        Math.min(Events.MAX_TIME, feedback.getTo()),
        feedback.getLabel(),
        requireNonNullElse(feedback.getWeight(), 1.0),
        feedback.getSource(),
        null);
  }

  static boolean covers(EventRange range, long timestamp) {
    return range.getFrom() <= timestamp && timestamp < range.getTo();
  }

  /** Keeps a range. If it has matched no event yet, its record is kept too, for a dead letter. */
  void add(SequenceKey sequence, EventRange range, @Nullable SourceRecord unmatched) {
    if (unmatched != null) {
      range.setUnmatched(ByteBuffer.wrap(Protocol.ROUTED.encode(unmatched.toRouted(false))));
    }
    expiries.set(
        outbox.now(),
        pending.add(sequence, range.getFrom(), range.getTo() - 1, RANGES.encode(range)));
  }

  /**
   * The newest pending range that covers an event.
   *
   * @param written the Kafka timestamp of the event's record, which shows consumer lag
   */
  @Nullable EventRange match(SequenceKey sequence, long timestamp, long written) {
    if (written + wait < outbox.now()) {
      lastLaggingAt = outbox.now();
    }
    List<byte[]> keys =
        new ArrayList<>(pending.candidates(sequence, timestamp, timestamp, Integer.MAX_VALUE));
    keys.sort(Comparator.comparingLong(IntervalIndex::insertionOrder));
    EventRange last = null;
    for (byte[] key : keys) {
      EventRange range = requireNonNull(store.get(key, RANGES));
      if (covers(range, timestamp)) {
        last = range;
        if (range.getUnmatched() != null) {
          range.setUnmatched(null);

          store.put(key, RANGES.encode(range));
        }
      }
    }
    return last;
  }

  /**
   * Drops up to {@code limit} expired ranges. While the events consumer lags, ranges are kept for
   * the whole retention.
   */
  void expire(long now, int limit) {
    expiries.fire(
        now - (lastLaggingAt + wait > now ? Math.max(wait, retention) : wait), limit, this::drop);
  }

  private void drop(byte[] key) {
    EventRange range = requireNonNull(store.get(key, RANGES));
    pending.remove(key);
    if (range.getUnmatched() != null) {
      outbox.deadLetter(
          SourceRecord.of(Protocol.ROUTED.decode(Protocol.bytes(range.getUnmatched()))),
          new Refusal(
              "no remembered event of this model and key is in the range: there was none,"
                  + " it is past event-retention, or it did not come within event-feedback-wait"));
    }
  }
}
