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

/**
 * Handles the events and time ranges of one partition's sequences. All their state is in the store,
 * and none on the heap.
 */
final class EventProcessor implements Processor<byte[], byte[], byte[], Output> {
  static final Duration PUNCTUATION_INTERVAL = Duration.ofMillis(100);

  /** Keeps transactions short when many timers are due at once. */
  static final int TIMERS_PER_PUNCTUATION = 1_000;

  private final TopologyContext topology;
  private final ServedModels models;
  private Outbox outbox;
  private EventSessions sessions;
  private EventExamples examples;
  private PendingRanges ranges;
  private int recordsSincePunctuation;

  EventProcessor(TopologyContext topology, ServedModels models) {
    this.topology = topology;
    this.models = models;
  }

  @Override
  public void init(ProcessorContext<byte[], Output> context) {
    EventStore store = new EventStore(context.getStateStore(EventStore.NAME));
    outbox = new Outbox(context, topology);
    EventOutbox eventOutbox = new EventOutbox(outbox, topology);
    examples = new EventExamples(topology, store, eventOutbox);
    ranges = new PendingRanges(topology, store, outbox);
    sessions =
        new EventSessions(
            topology,
            store,
            new FixedLagTagger(store, eventOutbox, models),
            examples::closeStretch,
            outbox.now());
    context.schedule(PUNCTUATION_INTERVAL, PunctuationType.WALL_CLOCK_TIME, this::punctuate);
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    recordsSincePunctuation++;
    SequenceKey sequence = new SequenceKey(record.key());
    EventHop routed = EventRouter.ROUTED_RECORDS.decodeAvro(record.value());
    byte[] value = Protocol.bytes(routed.getValue());
    if (routed.getFeedback()) {
      label(sequence, SourceRecord.of(Protocol.ROUTED.decode(value)));
      return;
    }
    EventRecord event = Events.CODEC.decodeAvro(value);
    sessions.add(sequence, routed, event.getTimestamp(), outbox.now());
    EventRange range = ranges.match(sequence, event.getTimestamp(), routed.getWritten());
    examples.add(sequence, routed, event, range, outbox.now());
  }

  private void label(SequenceKey sequence, SourceRecord source) {
    EventRange range = PendingRanges.read(source);
    try {
      ranges.add(sequence, range, examples.label(sequence, range, outbox.now()) ? null : source);
    } catch (Refusal refusal) {
      outbox.deadLetter(source, refusal);
    }
  }

  private void punctuate(long now) {
    // A record adds at most one timer to each queue, so with this limit due timers cannot pile up.
    int limit = TIMERS_PER_PUNCTUATION + recordsSincePunctuation;
    recordsSincePunctuation = 0;
    sessions.fireTimers(now, limit);
    examples.expire(now, limit);
    ranges.expire(now, limit);
  }
}
