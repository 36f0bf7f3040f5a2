package io.tagstream.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.avro.internal.Command;
import io.tagstream.avro.internal.Reply;
import io.tagstream.avro.internal.Routed;
import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import io.tagstream.model.Model;
import io.tagstream.model.ModelFile;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies examples and commands to the models of one partition, and publishes what changed. */
final class LearnerProcessor implements Processor<byte[], byte[], byte[], Output> {
  static final Duration PUBLISH_AFTER = Duration.ofMillis(200);

  private static final Logger LOG = LoggerFactory.getLogger(LearnerProcessor.class);

  private final Wiring wiring;
  private final Map<String, OwnedModel> models = new HashMap<>();
  private final Set<OwnedModel> unpublished = new LinkedHashSet<>();
  private ProcessorContext<byte[], Output> context;
  private KeyValueStore<String, byte[]> store;
  private Outbox outbox;
  private @Nullable Cancellable timer;

  LearnerProcessor(Wiring wiring) {
    this.wiring = wiring;
  }

  @Override
  public void init(ProcessorContext<byte[], Output> given) {
    close();
    context = given;
    store = given.getStateStore(ModelStore.NAME);
    outbox = new Outbox(given, wiring);
    for (String name : ModelStore.models(store)) {
      OwnedModel owned = restore(name);
      models.put(name, owned);
      // Publishing it afresh makes the taggers hold what this release restored.
      publishSoon(owned);
    }
  }

  private OwnedModel restore(String name) {
    try {
      OwnedModel owned =
          OwnedModel.restore(name, new ModelStore(store, name), outbox, wiring.format());
      if (!owned.model().settings().values().equals(wiring.settings().apply(name).values())) {
        LOG.info(
            "Model {} keeps its own settings; those given apply to new models. See 'model show' and 'model configure'.",
            name);
      }
      return owned;
    } catch (Refusal refusal) {
      throw refusal.at("the stored state of model " + name);
    }
  }

  @Override
  public void close() {
    models.clear();
    unpublished.clear();
    stopTimer();
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    String name = new String(record.key(), UTF_8);
    Routed routed = Protocol.ROUTED.decode(record.value());
    if (routed.getCommand()) {
      answer(name, routed, record.value());
      return;
    }
    try {
      OwnedModel owned = models.get(name);
      if (owned == null) {
        owned = create(name, new Model(wiring.settings().apply(name)));
        owned.accept(routed, record.value());
        adopt(name, owned);
      } else {
        owned.accept(routed, record.value());
        publishSoon(owned);
      }
    } catch (Refusal refusal) {
      outbox.deadLetter(Origin.of(routed, record.headers()), refusal);
    }
  }

  private void answer(String name, Routed routed, byte[] encoded) {
    Command command = Protocol.readCommand(Protocol.bytes(routed.getValue()));
    Reply reply = Protocol.reply(command, 0);
    try {
      switch (command.getKind()) {
        case IMPORT_PART -> {
          new ModelStore(store, name)
              .stage(command.getId(), command.getNumber(), Protocol.bytes(command.getData()));
          return;
        }
        case IMPORT ->
            importModel(
                name,
                new ModelStore(store, name).takeStaged(command.getId(), (int) command.getNumber()));
        case EXPORT -> export(existing(name).model(), command);
        case CONFIGURE -> {
          existing(name).accept(routed, encoded);
          unpublished.add(existing(name));
        }
        default -> {}
      }
      reply.setVersion(publishNow(name));
    } catch (Refusal refusal) {
      reply.setError(refusal.reason());
    }
    outbox.reply(reply);
    context.commit();
  }

  private void importModel(String name, Model imported) {
    OwnedModel owned = models.containsKey(name) ? existing(name) : create(name, imported);
    owned.replace(imported);
    adopt(name, owned);
  }

  private void export(Model model, Command command) {
    Parts.write(
        out -> ModelFile.write(model, out),
        (index, part, last) -> {
          Reply reply = Protocol.reply(command, 0);
          reply.setPart(ByteBuffer.wrap(part));
          outbox.reply(reply);
        });
  }

  private OwnedModel existing(String name) {
    OwnedModel owned = models.get(name);
    if (owned == null) {
      throw new Refusal(Protocol.noModel(name));
    }
    return owned;
  }

  private OwnedModel create(String name, Model model) {
    Limits.check(
        models.size() + 1,
        wiring.whole(Topologies.MAX_MODELS),
        "models in one learner partition (setting max-models)");
    return OwnedModel.create(name, model, new ModelStore(store, name), outbox, wiring.format());
  }

  private void adopt(String name, OwnedModel owned) {
    models.put(name, owned);
    unpublished.remove(owned);
    owned.flush();
  }

  /** The version that holds all that the model has learned; 0 if there is no such model. */
  private long publishNow(String name) {
    OwnedModel owned = models.get(name);
    if (owned == null) {
      return 0;
    }
    if (unpublished.remove(owned)) {
      owned.flush();
    }
    return owned.version();
  }

  /** The timer runs only while there is work for it, as each tick costs a transaction. */
  private void publishSoon(OwnedModel owned) {
    unpublished.add(owned);
    if (timer == null) {
      timer = context.schedule(PUBLISH_AFTER, PunctuationType.WALL_CLOCK_TIME, now -> publishAll());
    }
  }

  private void publishAll() {
    stopTimer();
    unpublished.forEach(OwnedModel::flush);
    unpublished.clear();
    context.commit();
  }

  private void stopTimer() {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
  }
}
