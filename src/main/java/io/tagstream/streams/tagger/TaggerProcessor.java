package io.tagstream.streams.tagger;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.RequestRecord;
import io.tagstream.avro.internal.Command;
import io.tagstream.avro.internal.Reply;
import io.tagstream.data.ModelName;
import io.tagstream.data.Refusal;
import io.tagstream.io.Predictions;
import io.tagstream.io.Records;
import io.tagstream.streams.common.Commands;
import io.tagstream.streams.common.Outbox;
import io.tagstream.streams.common.Output;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.RawInput;
import io.tagstream.streams.common.SourceRecord;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.common.TopologyContext;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers every request, a bad one too, and the commands that ask what is served. */
final class TaggerProcessor implements Processor<byte[], byte[], byte[], Output> {
  private static final Logger LOG = LoggerFactory.getLogger(TaggerProcessor.class);

  private final TopologyContext wiring;
  private final ServedModels models;
  private ProcessorContext<byte[], Output> context;
  private Outbox outbox;

  TaggerProcessor(TopologyContext wiring, ServedModels models) {
    this.wiring = wiring;
    this.models = models;
  }

  @Override
  public void init(ProcessorContext<byte[], Output> given) {
    context = given;
    outbox = new Outbox(given, wiring);
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    if (record.value() == null) {
      wiring.observer().skipped(wiring.name(Topic.REQUESTS));
      return;
    }
    SourceRecord origin = SourceRecord.of(record, context);
    if (RawInput.isCommand(origin, wiring)) {
      describe(origin);
      return;
    }
    if (origin.headers().lastHeader(Protocol.ANSWERED_HEADER) != null) {
      return;
    }
    PredictionRecord reply;
    try {
      origin.checkSize();
      origin = origin.unframed(wiring);
      reply = models.answer(Records.REQUESTS.decode(origin.plain()));
      if (!offer(origin.key(), reply, origin.headers())) {
        throw new Refusal(Protocol.REPLY_TOO_LARGE);
      }
    } catch (Refusal refusal) {
      reply = refuse(origin, refusal);
    }
    wiring
        .observer()
        .answered(origin.topic(), reply, System.currentTimeMillis() - record.timestamp());
  }

  private PredictionRecord refuse(SourceRecord origin, Refusal refusal) {

    PredictionRecord bare = Predictions.failed(Predictions.ERROR, refusal.reason());
    PredictionRecord reply = Predictions.failed(Predictions.ERROR, refusal.reason());
    reply.setId(Records.tryReadField(origin.plain(), "id", RequestRecord::getId));
    reply.setModel(
        requireNonNullElse(
            Records.tryReadField(origin.plain(), "model", RequestRecord::getModel),
            ModelName.DEFAULT));
    outbox.deadLetter(origin, refusal, models.isExpected(reply.getModel()) ? reply.getModel() : "");
    if (!offer(origin.key(), reply, origin.headers())
        && !offer(origin.key(), bare, origin.headers())) {
      offer(null, bare, new RecordHeaders());
    }
    return reply;
  }

  /** Sends a reply if the topic takes one so large. */
  private boolean offer(byte @Nullable [] key, PredictionRecord reply, Headers headers) {
    byte[] value;
    try {
      value =
          Predictions.CODEC.encode(
              reply, wiring.format(), requireNonNull(wiring.maxBytes().get(Topic.PREDICTIONS)));
    } catch (Refusal tooLarge) {
      return false;
    }
    return outbox.offer(Topic.PREDICTIONS, key, value, headers);
  }

  private void describe(SourceRecord origin) {
    try {
      Command command = Commands.read(origin.value());
      if (Commands.isForTaggers(command)) {
        // One model a reply keeps a long list within the broker's limit.
        models
            .describe(command)
            .forEach(
                model ->
                    outbox.reply(new Reply(command.getId(), null, 0L, null, null, null, model)));
        outbox.reply(Protocol.reply(command, 0));
      }
    } catch (Refusal refusal) {
      LOG.debug("The learner dead-letters this record on the commands topic: {}", refusal.reason());
    }
  }
}
