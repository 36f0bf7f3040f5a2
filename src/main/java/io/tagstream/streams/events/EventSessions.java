package io.tagstream.streams.events;

import io.tagstream.avro.internal.EventHop;
import io.tagstream.avro.internal.EventSession;
import io.tagstream.io.Codec;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.TopologyContext;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Opens, flushes and closes session windows. An event does not reschedule its session's timers; a
 * timer that fires too early is set again.
 */
final class EventSessions {
  private static final Codec<EventSession> SESSIONS = new Codec<>(EventSession::new);

  private final EventStore store;
  private final FixedLagTagger tagger;
  private final Consumer<SequenceKey> onEnd;
  private final Map<Integer, EventTimeWatermark> watermarks;
  private final TimerQueue flushes;
  private final long lag;
  private final long flush;
  private final long gap;

  /**
   * After a restart, keys look idle until their unread events are consumed, so flushing starts
   * late.
   */
  private final long firstFlush;

  EventSessions(
      TopologyContext topology,
      EventStore store,
      FixedLagTagger tagger,
      Consumer<SequenceKey> onEnd,
      long now) {
    this.store = store;
    this.tagger = tagger;
    this.onEnd = onEnd;
    this.watermarks = EventTimeWatermark.restore(store);
    this.flushes = new TimerQueue(store, EventStore.Kind.FLUSH_TIMER, 0);
    this.lag = topology.integer(EventTopology.LAG);
    this.flush = topology.duration(EventTopology.FLUSH).toMillis();
    this.gap = topology.duration(EventTopology.GAP).toMillis();
    this.firstFlush = now + flush;
  }

  void add(SequenceKey sequence, EventHop routed, long timestamp, long now) {
    EventSession session = load(sequence);
    // Ends an overdue session here too, so that the output does not depend on when its timer fires.
    if (session != null && (isOver(session) || Math.abs(timestamp - session.getLatest()) > gap)) {
      end(sequence, session);
      session = null;
    }
    boolean hasEndTimer = session != null && session.getPartition() == routed.getPartition();
    if (session == null) {
      session = new EventSession();
    }
    // An event cannot be later than its record, whatever a device's clock says.
    long capped = Math.min(timestamp, routed.getWritten());
    EventTimeWatermark watermark = watermark(routed.getPartition());
    watermark.observe(capped);
    session.setPartition(routed.getPartition());
    session.setEnds(
        Math.max(hasEndTimer ? session.getEnds() : 0, Math.max(watermark.now(), capped) + gap));
    session.setLatest(Math.max(session.getLatest(), timestamp));
    session.setArrived(now);
    if (!hasEndTimer) {
      watermark.sessionEndTimers().set(session.getEnds(), sequence.bytes());
    }
    if (flush > 0 && lag > 0 && !session.getTimed()) {
      session.setTimed(true);
      flushes.set(now + flush, sequence.bytes());
    }
    tagger.append(sequence, session, Protocol.bytes(routed.getValue()));
    tagger.tag(sequence, session, lag);
    save(sequence, session);
  }

  /** Fires up to {@code limit} due timers of each queue. */
  void fireTimers(long now, int limit) {
    watermarks.forEach(
        (partition, watermark) ->
            watermark
                .sessionEndTimers()
                .fire(
                    watermark.now() - 1,
                    limit,
                    sequenceKey -> endIfOver(new SequenceKey(sequenceKey), partition)));
    if (now >= firstFlush) {
      flushes.fire(now, limit, sequenceKey -> flushIfIdle(new SequenceKey(sequenceKey), now));
    }
  }

  private void endIfOver(SequenceKey sequence, int partition) {
    EventSession session = load(sequence);
    if (session == null || session.getPartition() != partition) {
      return;
    }
    if (isOver(session)) {
      end(sequence, session);
    } else {
      watermark(partition).sessionEndTimers().set(session.getEnds(), sequence.bytes());
    }
  }

  private void flushIfIdle(SequenceKey sequence, long now) {
    EventSession session = load(sequence);
    if (session == null) {
      return;
    }
    if (session.getArrived() + flush > now) {
      flushes.set(session.getArrived() + flush, sequence.bytes());
      return;
    }
    // A timer may be left from a run in which flushing was on.
    if (flush > 0) {
      tagger.tag(sequence, session, 0);
    }
    session.setTimed(false);
    save(sequence, session);
  }

  private boolean isOver(EventSession session) {
    return watermark(session.getPartition()).now() > session.getEnds();
  }

  private void end(SequenceKey sequence, EventSession session) {
    tagger.close(sequence, session);
    store.delete(EventStore.Kind.SESSION.key(sequence));
    onEnd.accept(sequence);
  }

  private EventTimeWatermark watermark(int partition) {
    return watermarks.computeIfAbsent(
        partition, unseen -> new EventTimeWatermark(store, partition));
  }

  private @Nullable EventSession load(SequenceKey sequence) {
    return store.get(EventStore.Kind.SESSION.key(sequence), SESSIONS);
  }

  private void save(SequenceKey sequence, EventSession session) {
    store.put(EventStore.Kind.SESSION.key(sequence), SESSIONS.encode(session));
  }
}
