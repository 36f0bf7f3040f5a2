package io.tagstream.streams;

import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.RequestRecord;
import io.tagstream.avro.internal.Command;
import io.tagstream.avro.internal.CommandKind;
import io.tagstream.avro.internal.ModelDescription;
import io.tagstream.data.ModelName;
import io.tagstream.data.Prediction;
import io.tagstream.data.Refusal;
import io.tagstream.data.Request;
import io.tagstream.io.Predictions;
import io.tagstream.io.Records;
import io.tagstream.model.ModelSummary;
import io.tagstream.model.serving.Replica;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The models that one tagger process serves, by name. */
public final class ServedModels {
  private static final Logger LOG = LoggerFactory.getLogger(ServedModels.class);

  private final Map<String, Replica> replicas = new ConcurrentHashMap<>();

  /** For every model that exists, the last version that the gate held back, or 0. */
  private final Map<String, Long> held = new ConcurrentHashMap<>();

  private final Map<String, Long> arrivals = new ConcurrentHashMap<>();
  private final Runnable catchUp;

  /** Models that are up to date from the start. */
  public ServedModels() {
    this(() -> {});
  }

  /** Takes what waits for the models to have been loaded. */
  public ServedModels(Runnable catchUp) {
    this.catchUp = catchUp;
  }

  void awaitLoaded() {
    catchUp.run();
  }

  @Nullable Replica get(String name) {
    return replicas.get(name);
  }

  void put(String name, Replica replica) {
    replicas.put(name, replica);
    arrivals.put(name, System.currentTimeMillis());
  }

  /** Stops serving a model that cannot be brought up to date. */
  void lose(String name) {
    replicas.remove(name);
    arrivals.remove(name);
  }

  /** When the served version came to this process, in epoch milliseconds; 0 if there is none. */
  public long arrival(String name) {
    return arrivals.getOrDefault(name, 0L);
  }

  void remove(String name) {
    lose(name);
    held.remove(name);
  }

  /** Notes a version that was learned but is not served. */
  void hold(String name, long version) {
    held.put(name, version);
  }

  /** Notes that a model exists, whether or not its weights can be had. */
  void expect(String name) {
    held.putIfAbsent(name, 0L);
  }

  public boolean isExpected(String name) {
    return held.containsKey(name);
  }

  /** The reply to a request. A bad one is refused. */
  public PredictionRecord answer(RequestRecord record) {
    return answer(ModelName.of(record.getModel()), record);
  }

  /** The same from a model that the request need not name. */
  public PredictionRecord answer(String name, RequestRecord record) {
    Request request = Records.request(record);
    Replica replica = replicas.get(name);
    PredictionRecord reply;
    if (replica == null && isExpected(name)) {
      reply =
          Predictions.failed(
              Predictions.ERROR, "this tagger has no whole version of the model yet; ask again");
    } else if (replica == null) {
      reply = Predictions.failed(Predictions.NO_MODEL, Protocol.noModel(name));
    } else {
      Replica.Versioned<Prediction> prediction = predict(replica, request);
      reply = Predictions.of(prediction.value());
      reply.setVersion(prediction.version());
    }
    reply.setId(record.getId());
    reply.setModel(name);
    return reply;
  }

  /** Predicting changes nothing, so even a fault in it is only this request's. */
  private static Replica.Versioned<Prediction> predict(Replica replica, Request request) {
    try {
      return replica.predict(request);
    } catch (Refusal refusal) {
      throw refusal;
    } catch (RuntimeException fault) {
      LOG.error("A request could not be tagged", fault);
      throw new Refusal("the tagger failed on this request: " + fault);
    }
  }

  List<String> labels(String name) {
    Replica replica = replicas.get(name);
    return replica == null ? List.of() : replica.summary(false).value().labels();
  }

  /** Every served model, without its checksum. */
  public List<ModelDescription> list() {
    return describe(Protocol.command("", CommandKind.LIST, ""));
  }

  /** Answers a command that asks what is served. */
  List<ModelDescription> describe(Command command) {
    boolean all = command.getKind() == CommandKind.LIST;
    List<ModelDescription> models = new ArrayList<>();
    for (String name : all ? new TreeSet<>(replicas.keySet()) : Set.of(command.getModel())) {
      Replica replica = replicas.get(name);
      if (replica != null) {
        Replica.Versioned<ModelSummary> summary = replica.summary(command.getNumber() == 1);
        ModelDescription model = Protocol.describe(name, summary.version(), summary.value());
        model.setLearnedVersion(Math.max(summary.version(), held.getOrDefault(name, 0L)));
        models.add(model);
      }
    }
    return models;
  }
}
