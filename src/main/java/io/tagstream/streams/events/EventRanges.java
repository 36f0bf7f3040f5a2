package io.tagstream.streams.events;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tagstream.avro.FeedbackRecord;
import io.tagstream.avro.internal.EventRange;
import io.tagstream.data.Refusal;
import io.tagstream.io.Codec;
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

/** Holds time ranges for a while, since feedback may overtake some or all of its events. */
final class EventRanges {
  private static final Codec<EventRange> RANGES = new Codec<>(EventRange::new);

  private final EventStore store;
  private final Outbox outbox;
  private final EventIndex held;
  private final EventTimers expiries;
  private final long wait;
  private final long retention;

  /** When events were last known to be waiting on their topic, by the wall clock. */
  private long behind;

  EventRanges(TopologyContext wiring, EventStore store, Outbox outbox) {
    this.store = store;
    this.outbox = outbox;
    this.held = new EventIndex(store, EventStore.Kind.RANGE);
    this.expiries = new EventTimers(store, EventStore.Kind.RANGE_TIMER, 0);
    this.wait = wiring.duration(EventTopology.FEEDBACK_WAIT).toMillis();
    this.retention = wiring.duration(EventTopology.RETENTION).toMillis();
    this.behind = outbox.now();
  }

  /** The range in a record that the router has checked. */
  static EventRange read(SourceRecord origin) {
    FeedbackRecord feedback = Records.FEEDBACK.decode(origin.plain());
    return new EventRange(
        Math.max(0, feedback.getFrom()),
        Math.min(EventRouter.MAX_TIME, feedback.getTo()),
        feedback.getLabel(),
        requireNonNullElse(feedback.getWeight(), 1.0),
        feedback.getSource(),
        null);
  }

  static boolean covers(EventRange range, long timestamp) {
    return range.getFrom() <= timestamp && timestamp < range.getTo();
  }

  /** Holds a range, and its record if it has yet to match an event. */
  void hold(EventSequence sequence, EventRange range, @Nullable SourceRecord unmatched) {
    if (unmatched != null) {
      range.setUnmatched(ByteBuffer.wrap(Protocol.ROUTED.encode(unmatched.routed(false))));
    }
    expiries.set(
        outbox.now(), held.add(sequence, range.getFrom(), range.getTo() - 1, RANGES.encode(range)));
  }

  /** The last held range that covers an event, which was written to its topic at some time. */
  @Nullable EventRange match(EventSequence sequence, long timestamp, long written) {
    if (written + wait < outbox.now()) {
      behind = outbox.now();
    }
    List<byte[]> keys =
        new ArrayList<>(held.near(sequence, timestamp, timestamp, Integer.MAX_VALUE));
    keys.sort(Comparator.comparingLong(EventIndex::order));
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
   * Drops up to a number of ranges. While events are behind, ranges wait for the whole retention.
   */
  void tick(long now, int limit) {
    expiries.fire(
        now - (behind + wait > now ? Math.max(wait, retention) : wait), limit, this::drop);
  }

  private void drop(byte[] key) {
    EventRange range = requireNonNull(store.get(key, RANGES));
    held.remove(key);
    if (range.getUnmatched() != null) {
      outbox.deadLetter(
          SourceRecord.of(Protocol.ROUTED.decode(Protocol.bytes(range.getUnmatched()))),
          new Refusal(
              "no remembered event of this model and key is in the range: there was none,"
                  + " it is past event-retention, or it did not come within event-feedback-wait"));
    }
  }
}
