package io.tagstream.streams.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.avro.EventRecord;
import io.tagstream.avro.ExampleRecord;
import io.tagstream.avro.internal.EventHop;
import io.tagstream.avro.internal.EventRange;
import io.tagstream.avro.internal.EventStretch;
import io.tagstream.avro.internal.StretchedEvent;
import io.tagstream.data.Example;
import io.tagstream.data.Refusal;
import io.tagstream.io.Codec;
import io.tagstream.io.Events;
import io.tagstream.io.Records;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.common.TopologyContext;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.jspecify.annotations.Nullable;

/**
 * Cuts sessions into stretches, sends those with labels as examples, and remembers them all for
 * labels that come later.
 */
final class EventExamples {
  private static final Codec<EventStretch> STRETCHES = new Codec<>(EventStretch::new);

  /** Large events make shorter stretches, so that an example stays within a record's limit. */
  private static final int STRETCH_BYTES = 256 << 10;

  /** A range is learned in one transaction. */
  private static final int MAX_STRETCHES_IN_RANGE = 10_000;

  private final EventStore store;
  private final EventOutbox outbox;
  private final EventIndex remembered;
  private final EventTimers expiries;
  private final long length;
  private final long retention;

  EventExamples(TopologyContext wiring, EventStore store, EventOutbox outbox) {
    this.store = store;
    this.outbox = outbox;
    this.remembered = new EventIndex(store, EventStore.Kind.STRETCH);
    this.expiries = new EventTimers(store, EventStore.Kind.STRETCH_TIMER, 0);
    this.length = wiring.whole(EventTopology.EXAMPLE_LENGTH);
    this.retention = wiring.duration(EventTopology.RETENTION).toMillis();
  }

  /** Takes an event, and the range that came ahead of it, if any. */
  void add(
      EventSequence sequence,
      EventHop hop,
      EventRecord event,
      @Nullable EventRange range,
      long now) {
    byte[] key = EventStore.Kind.OPEN_STRETCH.key(sequence);
    EventStretch stretch = store.get(key, STRETCHES);
    if (stretch == null) {
      String id =
          "events-" + hop.getPartition() + "-" + hop.getOffset() + "-" + event.getTimestamp();
      stretch = new EventStretch(id, new ArrayList<>(), null, false, now);
    }
    stretch
        .getEvents()
        .add(new StretchedEvent(event.getTimestamp(), hop.getValue(), event.getLabel(), 1.0));
    stretch.setArrived(now);
    stretch.setUntaught(stretch.getUntaught() || event.getLabel() != null);
    if (range != null) {
      mark(stretch, stretch.getEvents().get(stretch.getEvents().size() - 1), range);
    }
    byte[] value = STRETCHES.encode(stretch);
    if (stretch.getEvents().size() >= length || value.length >= STRETCH_BYTES) {
      cut(sequence, stretch);
    } else {
      store.put(key, value);
    }
  }

  /** Ends a sequence's open stretch, if it has one. */
  void cut(EventSequence sequence) {
    EventStretch stretch = store.get(EventStore.Kind.OPEN_STRETCH.key(sequence), STRETCHES);
    if (stretch != null) {
      cut(sequence, stretch);
    }
  }

  private void cut(EventSequence sequence, EventStretch stretch) {
    store.delete(EventStore.Kind.OPEN_STRETCH.key(sequence));
    if (stretch.getUntaught()) {
      teach(sequence, stretch);
    }
    if (retention > 0) {
      LongSummaryStatistics times =
          stretch.getEvents().stream().mapToLong(StretchedEvent::getTimestamp).summaryStatistics();
      expiries.set(
          stretch.getArrived(),
          remembered.add(sequence, times.getMin(), times.getMax(), STRETCHES.encode(stretch)));
    }
  }

  /** Labels the remembered events in a range, and returns whether there were any. */
  boolean label(EventSequence sequence, EventRange range, long now) {
    List<byte[]> keys =
        new ArrayList<>(
            remembered.near(
                sequence, range.getFrom(), range.getTo() - 1, MAX_STRETCHES_IN_RANGE + 1));
    if (keys.size() > MAX_STRETCHES_IN_RANGE) {
      throw new Refusal(
          "the range covers more than " + MAX_STRETCHES_IN_RANGE + " examples; send it in parts");
    }
    keys.add(EventStore.Kind.OPEN_STRETCH.key(sequence));
    boolean matched = false;
    for (byte[] key : keys) {
      EventStretch stretch = store.get(key, STRETCHES);
      if (stretch == null || stretch.getArrived() + retention <= now) {
        continue;
      }
      boolean covered = false;
      for (StretchedEvent event : stretch.getEvents()) {
        if (EventRanges.covers(range, event.getTimestamp())) {
          covered = true;
          mark(stretch, event, range);
        }
      }
      if (covered && stretch.getUntaught()) {
        teach(sequence, stretch);
        store.put(key, STRETCHES.encode(stretch));
      }
      matched |= covered;
    }
    return matched;
  }

  /** Forgets up to a number of the stretches whose retention is over. */
  void tick(long now, int limit) {
    expiries.fire(now - retention, limit, remembered::remove);
  }

  private static void mark(EventStretch stretch, StretchedEvent event, EventRange range) {
    if (!range.getLabel().equals(event.getLabel()) || range.getWeight() != event.getWeight()) {
      event.setLabel(range.getLabel());
      event.setWeight(range.getWeight());
      stretch.setSource(range.getSource());
      stretch.setUntaught(true);
    }
  }

  private void teach(EventSequence sequence, EventStretch stretch) {
    List<StretchedEvent> events = stretch.getEvents();
    ExampleRecord example =
        Records.record(
            new Example(
                Events.input(
                    events.stream()
                        .map(event -> Events.CODEC.decodeAvro(Protocol.bytes(event.getEvent())))
                        .toList()),
                events.stream().<@Nullable String>map(StretchedEvent::getLabel).toList(),
                null,
                events.stream()
                    .filter(event -> event.getLabel() != null)
                    .mapToDouble(StretchedEvent::getWeight)
                    .average()
                    .orElseThrow(),
                stretch.getId(),
                stretch.getSource(),
                // Readings repeat, so one wrong stretch that is believed at once would mislabel
                // many.
                false));
    example.setModel(sequence.model());
    outbox.send(Topic.EXAMPLES, sequence.model().getBytes(UTF_8), Records.EXAMPLES, example);
    stretch.setUntaught(false);
  }
}
