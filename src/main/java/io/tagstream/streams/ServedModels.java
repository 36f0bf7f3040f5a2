package io.tagstream.streams;

import io.tagstream.avro.internal.Command;
import io.tagstream.avro.internal.CommandKind;
import io.tagstream.avro.internal.ModelDescription;
import io.tagstream.model.Replica;
import io.tagstream.model.Summary;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The models that one tagger process serves, by name. */
public final class ServedModels {
  private final Map<String, Replica> replicas = new ConcurrentHashMap<>();

  /** For every model that exists, the last version that the gate held back, or 0. */
  private final Map<String, Long> held = new ConcurrentHashMap<>();

  private final Runnable catchUp;

  /** Models that are up to date from the start. */
  ServedModels() {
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
  }

  void remove(String name) {
    replicas.remove(name);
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

  boolean isExpected(String name) {
    return held.containsKey(name);
  }

  /** Answers a command that asks what is served. */
  List<ModelDescription> describe(Command command) {
    boolean all = command.getKind() == CommandKind.LIST;
    List<ModelDescription> models = new ArrayList<>();
    for (String name : all ? new TreeSet<>(replicas.keySet()) : Set.of(command.getModel())) {
      Replica replica = replicas.get(name);
      if (replica != null) {
        Replica.Versioned<Summary> summary = replica.summary(command.getNumber() == 1);
        ModelDescription model = Protocol.describe(name, summary.version(), summary.value());
        model.setLearnedVersion(Math.max(summary.version(), held.getOrDefault(name, 0L)));
        models.add(model);
      }
    }
    return models;
  }
}
