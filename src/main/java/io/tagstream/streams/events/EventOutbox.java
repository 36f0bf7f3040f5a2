package io.tagstream.streams.events;

import io.tagstream.data.Refusal;
import io.tagstream.io.Codec;
import io.tagstream.streams.common.Outbox;
import io.tagstream.streams.common.SourceRecord;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.common.TopologyContext;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.kafka.common.header.internals.RecordHeaders;

/** Sends the records that are made from events, in the configured format. */
final class EventOutbox {
  private final Outbox outbox;
  private final TopologyContext topology;

  EventOutbox(Outbox outbox, TopologyContext topology) {
    this.outbox = outbox;
    this.topology = topology;
  }

  /**
   * A record that is too large for its topic becomes a dead letter, without a partition or an
   * offset.
   */
  <T extends SpecificRecordBase> void send(Topic topic, byte[] key, Codec<T> codec, T record) {
    byte[] value = codec.encode(record, topology.format());
    if (!outbox.offer(topic, key, value, new RecordHeaders())) {
      outbox.deadLetter(
          new SourceRecord(topology.topicName(topic), -1, -1, key, value, new RecordHeaders()),
          new Refusal(
              "this record, made from events, is too large for the " + topic.title() + " topic"));
    }
  }
}
