package io.tagstream.streams.learner;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.avro.internal.Command;
import io.tagstream.data.ModelName;
import io.tagstream.data.Refusal;
import io.tagstream.io.Records;
import io.tagstream.streams.common.Commands;
import io.tagstream.streams.common.Outbox;
import io.tagstream.streams.common.Output;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.RawInput;
import io.tagstream.streams.common.SourceRecord;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.common.TopologyContext;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Sends each example and command to the task that owns its model. It reads little but the name. */
final class LearnerRouter implements Processor<byte[], byte[], byte[], Output> {
  private final TopologyContext wiring;
  private ProcessorContext<byte[], Output> context;
  private Outbox outbox;

  LearnerRouter(TopologyContext wiring) {
    this.wiring = wiring;
  }

  @Override
  public void init(ProcessorContext<byte[], Output> given) {
    context = given;
    outbox = new Outbox(given, wiring);
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    boolean barrier = record.value() == null;
    byte[] value = barrier ? barrier(record) : record.value();
    if (value == null) {
      wiring.observer().skipped(wiring.name(Topic.EXAMPLES));
      return;
    }
    SourceRecord origin = SourceRecord.of(barrier ? record.withValue(value) : record, context);
    try {
      origin.checkSize();
      if (barrier || RawInput.isCommand(origin, wiring)) {
        routeCommand(origin);
      } else {
        routeExample(origin);
      }
    } catch (Refusal refusal) {
      outbox.deadLetter(origin, refusal);
    }
  }

  /** The command that a null value stands for, if any. */
  private static byte @Nullable [] barrier(Record<byte[], byte[]> record) {
    String id = Protocol.header(record.headers(), Protocol.BARRIER_HEADER);
    return id == null || record.key() == null
        ? null
        : Protocol.COMMANDS.encode(Commands.barrier(id, new String(record.key(), UTF_8)));
  }

  private void routeCommand(SourceRecord origin) {
    Command command = Commands.read(origin.value());
    if (!Commands.isForTaggers(command)) {
      outbox.route(ModelName.of(command.getModel()), origin, true);
    }
  }

  private void routeExample(SourceRecord origin) {
    String cause = Protocol.header(origin.headers(), Protocol.REFUSED_HEADER);
    if (cause != null) {
      throw new Refusal(cause);
    }
    SourceRecord read = origin.unframed(wiring);
    read.checkSize();
    outbox.route(
        ModelName.of(Records.EXAMPLES.readStringField(read.plain(), "model")), read, false);
  }
}
