package io.tagstream.streams.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tagstream.avro.internal.Reply;
import java.util.function.BiConsumer;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * A processor's way out. It keeps records within their topic's limit, as one beyond it would be
 * fatal.
 */
public final class Outbox {
  /** Room for a batch's own header, and for compression that makes bytes longer. */
  private static final int BATCH_OVERHEAD = 200;

  private static final int HEADER_OVERHEAD = 10;
  private static final int MAX_CAUSE_CHARS = 2_000;

  private final ProcessorContext<byte[], Output> context;
  private final TopologyContext wiring;

  public Outbox(ProcessorContext<byte[], Output> context, TopologyContext wiring) {
    this.context = context;
    this.wiring = wiring;
  }

  static long size(byte @Nullable [] key, byte @Nullable [] value, Headers headers) {
    long size = length(key) + length(value);
    for (Header header : headers) {
      size += HEADER_OVERHEAD + header.key().getBytes(UTF_8).length + length(header.value());
    }
    return size;
  }

  public static boolean fits(
      byte @Nullable [] key, byte @Nullable [] value, Headers headers, int maxBytes) {
    long size = size(key, value, headers);
    return size + size / 1000 + BATCH_OVERHEAD <= maxBytes;
  }

  private static long length(byte @Nullable [] bytes) {
    return bytes == null ? 0 : bytes.length;
  }

  public long now() {
    return context.currentSystemTimeMs();
  }

  public void send(Topic topic, String key, byte @Nullable [] value) {
    forward(topic, key.getBytes(UTF_8), value, new RecordHeaders());
  }

  /**
   * Only for what somebody waits for. Where commits are slow, one for each version would leave no
   * time to read records between them, or to poll.
   */
  public void commitSoon() {
    context.commit();
  }

  public void reply(Reply reply) {
    if (!offer(
        Topic.REPLIES,
        reply.getId().getBytes(UTF_8),
        Protocol.REPLIES.encode(reply),
        new RecordHeaders())) {
      String cause =
          "the answer is too large for topic "
              + wiring.name(Topic.REPLIES)
              + "; raise its max.message.bytes";
      send(
          Topic.REPLIES,
          reply.getId(),
          Protocol.REPLIES.encode(new Reply(reply.getId(), cause, 0L, null, null, null, null)));
    }
  }

  /** Sends a record to the task that owns a model. */
  public void route(String model, SourceRecord origin, boolean command) {
    forward(
        null,
        model.getBytes(UTF_8),
        Protocol.ROUTED.encode(origin.routed(command)),
        new RecordHeaders());
  }

  /** Sends a record if its topic takes one so large. */
  public boolean offer(
      Topic topic, byte @Nullable [] key, byte @Nullable [] value, Headers headers) {
    boolean fits = fits(key, value, headers, requireNonNull(wiring.maxBytes().get(topic)));
    if (fits) {
      forward(topic, key, value, headers);
    }
    return fits;
  }

  /** For a record whose model is not known. */
  public void deadLetter(SourceRecord origin, RuntimeException failure) {
    deadLetter(origin, failure, "");
  }

  /** Sends the record whole, with the headers of Kafka Streams' own dead letters. */
  public void deadLetter(SourceRecord origin, RuntimeException failure, String model) {
    wiring.observer().refused(origin.topic(), model);
    String cause = String.valueOf(failure.getMessage());
    cause = cause.substring(0, Math.min(cause.length(), MAX_CAUSE_CHARS));
    Headers headers =
        errorHeaders(new RecordHeaders(origin.headers().toArray()), origin, failure, cause);
    if (!offer(Topic.DEAD_LETTERS, origin.key(), origin.value(), headers)) {
      String note =
          cause + " (too large for this topic; read it at its topic, partition and offset)";
      forward(
          Topic.DEAD_LETTERS,
          null,
          new byte[0],
          errorHeaders(new RecordHeaders(), origin, failure, note));
    }
  }

  private static Headers errorHeaders(
      Headers headers, SourceRecord origin, RuntimeException failure, String cause) {
    // Or a mended dead letter would be refused again when it is sent back with its headers.
    headers.remove(Protocol.REFUSED_HEADER);
    BiConsumer<String, Object> set =
        (name, value) -> headers.remove(name).add(name, value.toString().getBytes(UTF_8));
    set.accept("__streams.errors.exception", failure.getClass().getName());
    set.accept(Protocol.CAUSE_HEADER, cause);
    set.accept("__streams.errors.stacktrace", failure.getClass().getName() + ": " + cause);
    set.accept("__streams.errors.topic", origin.topic());
    set.accept("__streams.errors.partition", origin.partition());
    set.accept("__streams.errors.offset", origin.offset());
    return headers;
  }

  private void forward(
      @Nullable Topic topic, byte @Nullable [] key, byte @Nullable [] value, Headers headers) {
    context.forward(new Record<>(key, new Output(topic, value), now(), headers));
  }
}
