package io.tagstream.streams;

import io.tagstream.avro.internal.Routed;
import io.tagstream.data.Limits;
import java.nio.ByteBuffer;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** A record as its producer wrote it, and where. */
record Origin(
    String topic,
    int partition,
    long offset,
    byte @Nullable [] key,
    byte[] value,
    Headers headers) {

  static Origin of(Record<byte[], byte[]> record, ProcessorContext<?, ?> context) {
    RecordMetadata place = context.recordMetadata().orElseThrow();
    return new Origin(
        place.topic(),
        place.partition(),
        place.offset(),
        record.key(),
        record.value(),
        record.headers());
  }

  static Origin of(Routed routed, Headers headers) {
    byte[] key = routed.getKey() == null ? null : Protocol.bytes(routed.getKey());
    return new Origin(
        routed.getTopic(),
        routed.getPartition(),
        routed.getOffset(),
        key,
        Protocol.bytes(routed.getValue()),
        headers);
  }

  Routed routed(boolean command) {
    return new Routed(
        command,
        topic,
        partition,
        offset,
        key == null ? null : ByteBuffer.wrap(key),
        ByteBuffer.wrap(value));
  }

  void checkSize() {
    Limits.check(Outbox.size(key, value, headers), Limits.RECORD_BYTES, "bytes in the record");
  }
}
