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
 * Begins, flushes and ends sessions. Events do not move a session's timers: one that fires too
 * early is set again.
 */
final class EventSessions {
  private static final Codec<EventSession> SESSIONS = new Codec<>(EventSession::new);

  private final EventStore store;
  private final EventWindows windows;
  private final Consumer<EventSequence> onEnd;
  private final Map<Integer, EventTime> times;
  private final EventTimers flushes;
  private final long lag;
  private final long flush;
  private final long gap;

  /** After a restart, keys only seem quiet until their waiting events have been read. */
  private final long firstFlush;

  EventSessions(
      TopologyContext wiring,
      EventStore store,
      EventWindows windows,
      Consumer<EventSequence> onEnd,
      long now) {
    this.store = store;
    this.windows = windows;
    this.onEnd = onEnd;
    this.times = EventTime.restore(store);
    this.flushes = new EventTimers(store, EventStore.Kind.FLUSH_TIMER, 0);
    this.lag = wiring.whole(EventTopology.LAG);
    this.flush = wiring.duration(EventTopology.FLUSH).toMillis();
    this.gap = wiring.duration(EventTopology.GAP).toMillis();
    this.firstFlush = now + flush;
  }

  void add(EventSequence sequence, EventHop hop, long timestamp, long now) {
    EventSession session = load(sequence);
    // Whether a timer has got to an overdue session yet must make no difference.
    if (session != null && (isOver(session) || Math.abs(timestamp - session.getLatest()) > gap)) {
      end(sequence, session);
      session = null;
    }
    boolean waiting = session != null && session.getPartition() == hop.getPartition();
    if (session == null) {
      session = new EventSession();
    }
    // Nothing happens after it is written, whatever a device's clock says.
    long credible = Math.min(timestamp, hop.getWritten());
    EventTime time = time(hop.getPartition());
    time.observe(credible);
    session.setPartition(hop.getPartition());
    session.setEnds(
        Math.max(waiting ? session.getEnds() : 0, Math.max(time.now(), credible) + gap));
    session.setLatest(Math.max(session.getLatest(), timestamp));
    session.setArrived(now);
    if (!waiting) {
      time.timers().set(session.getEnds(), sequence.bytes());
    }
    if (flush > 0 && lag > 0 && !session.getTimed()) {
      session.setTimed(true);
      flushes.set(now + flush, sequence.bytes());
    }
    windows.append(sequence, session, Protocol.bytes(hop.getValue()));
    windows.tag(sequence, session, lag);
    save(sequence, session);
  }

  /** Fires up to a number of each queue's timers. */
  void tick(long now, int limit) {
    times.forEach(
        (partition, time) ->
            time.timers()
                .fire(
                    time.now() - 1,
                    limit,
                    subject -> endIfOver(new EventSequence(subject), partition)));
    if (now >= firstFlush) {
      flushes.fire(now, limit, subject -> flushIfQuiet(new EventSequence(subject), now));
    }
  }

  private void endIfOver(EventSequence sequence, int partition) {
    EventSession session = load(sequence);
    if (session == null || session.getPartition() != partition) {
      return;
    }
    if (isOver(session)) {
      end(sequence, session);
    } else {
      time(partition).timers().set(session.getEnds(), sequence.bytes());
    }
  }

  private void flushIfQuiet(EventSequence sequence, long now) {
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
      windows.tag(sequence, session, 0);
    }
    session.setTimed(false);
    save(sequence, session);
  }

  private boolean isOver(EventSession session) {
    return time(session.getPartition()).now() > session.getEnds();
  }

  private void end(EventSequence sequence, EventSession session) {
    windows.close(sequence, session);
    store.delete(EventStore.Kind.SESSION.key(sequence));
    onEnd.accept(sequence);
  }

  private EventTime time(int partition) {
    return times.computeIfAbsent(partition, unseen -> new EventTime(store, partition));
  }

  private @Nullable EventSession load(EventSequence sequence) {
    return store.get(EventStore.Kind.SESSION.key(sequence), SESSIONS);
  }

  private void save(EventSequence sequence, EventSession session) {
    store.put(EventStore.Kind.SESSION.key(sequence), SESSIONS.encode(session));
  }
}
