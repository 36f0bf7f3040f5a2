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

/**
 * Sends each example and command to the task that owns its model. It parses only the model's name.
 */
final class LearnerRouter implements Processor<byte[], byte[], byte[], Output> {
  private final TopologyContext topology;
  private ProcessorContext<byte[], Output> context;
  private Outbox outbox;

  LearnerRouter(TopologyContext topology) {
    this.topology = topology;
  }

  @Override
  public void init(ProcessorContext<byte[], Output> processorContext) {
    context = processorContext;
    outbox = new Outbox(processorContext, topology);
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    boolean barrier = record.value() == null;
    byte[] value = barrier ? barrier(record) : record.value();
    if (value == null) {
      topology.observer().skipped(topology.topicName(Topic.EXAMPLES));
      return;
    }
    SourceRecord source = SourceRecord.of(barrier ? record.withValue(value) : record, context);
    try {
      source.checkSize();
      if (barrier || RawInput.isCommand(source, topology)) {
        routeCommand(source);
      } else {
        routeExample(source);
      }
    } catch (Refusal refusal) {
      outbox.deadLetter(source, refusal);
    }
  }

  /** The command that a null value stands for, if any. */
  private static byte @Nullable [] barrier(Record<byte[], byte[]> record) {
    String id = Protocol.header(record.headers(), Protocol.BARRIER_HEADER);
    return id == null || record.key() == null
        ? null
        : Protocol.COMMANDS.encode(Commands.barrier(id, new String(record.key(), UTF_8)));
  }

  private void routeCommand(SourceRecord source) {
    Command command = Commands.read(source.value());
    if (!Commands.isForTaggers(command)) {
      outbox.route(ModelName.of(command.getModel()), source, true);
    }
  }

  private void routeExample(SourceRecord source) {
    String cause = Protocol.header(source.headers(), Protocol.REFUSED_HEADER);
    if (cause != null) {
      throw new Refusal(cause);
    }
    SourceRecord read = source.unframed(topology);
    read.checkSize();
    outbox.route(
        ModelName.of(Records.EXAMPLES.readStringField(read.plain(), "model")), read, false);
  }
}
