package io.tagstream.streams.events;

import io.tagstream.avro.EventRecord;
import io.tagstream.avro.internal.EventHop;
import io.tagstream.avro.internal.EventRange;
import io.tagstream.data.Refusal;
import io.tagstream.io.Events;
import io.tagstream.streams.common.Outbox;
import io.tagstream.streams.common.Output;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.SourceRecord;
import io.tagstream.streams.common.TopologyContext;
import io.tagstream.streams.tagger.ServedModels;
import java.time.Duration;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/** Owns some sequences. All their state is in the store, and none on the heap. */
final class EventProcessor implements Processor<byte[], byte[], byte[], Output> {
  static final Duration TICK = Duration.ofMillis(100);

  /** Keeps transactions short when many timers are due at once. */
  static final int TIMERS_PER_TICK = 1_000;

  private final TopologyContext wiring;
  private final ServedModels models;
  private Outbox outbox;
  private EventSessions sessions;
  private EventExamples examples;
  private EventRanges ranges;
  private int sinceTick;

  EventProcessor(TopologyContext wiring, ServedModels models) {
    this.wiring = wiring;
    this.models = models;
  }

  @Override
  public void init(ProcessorContext<byte[], Output> context) {
    EventStore store = new EventStore(context.getStateStore(EventStore.NAME));
    outbox = new Outbox(context, wiring);
    EventOutbox made = new EventOutbox(outbox, wiring);
    examples = new EventExamples(wiring, store, made);
    ranges = new EventRanges(wiring, store, outbox);
    sessions =
        new EventSessions(
            wiring, store, new EventWindows(store, made, models), examples::cut, outbox.now());
    context.schedule(TICK, PunctuationType.WALL_CLOCK_TIME, this::tick);
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    sinceTick++;
    EventSequence sequence = new EventSequence(record.key());
    EventHop hop = EventRouter.HOPS.decodeAvro(record.value());
    byte[] value = Protocol.bytes(hop.getValue());
    if (hop.getFeedback()) {
      label(sequence, SourceRecord.of(Protocol.ROUTED.decode(value)));
      return;
    }
    EventRecord event = Events.CODEC.decodeAvro(value);
    sessions.add(sequence, hop, event.getTimestamp(), outbox.now());
    EventRange range = ranges.match(sequence, event.getTimestamp(), hop.getWritten());
    examples.add(sequence, hop, event, range, outbox.now());
  }

  private void label(EventSequence sequence, SourceRecord origin) {
    EventRange range = EventRanges.read(origin);
    try {
      ranges.hold(sequence, range, examples.label(sequence, range, outbox.now()) ? null : origin);
    } catch (Refusal refusal) {
      outbox.deadLetter(origin, refusal);
    }
  }

  private void tick(long now) {
    // A record adds at most one timer to a queue, so they cannot pile up.
    int limit = TIMERS_PER_TICK + sinceTick;
    sinceTick = 0;
    sessions.tick(now, limit);
    examples.tick(now, limit);
    ranges.tick(now, limit);
  }
}
