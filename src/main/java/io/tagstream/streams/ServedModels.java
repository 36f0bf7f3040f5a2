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

  @Nullable Replica get(String name) {
    return replicas.get(name);
  }

  void put(String name, Replica replica) {
    replicas.put(name, replica);
  }

  /** Answers a command that asks what is served. */
  List<ModelDescription> describe(Command command) {
    boolean all = command.getKind() == CommandKind.LIST;
    List<ModelDescription> models = new ArrayList<>();
    for (String name : all ? new TreeSet<>(replicas.keySet()) : Set.of(command.getModel())) {
      Replica replica = replicas.get(name);
      if (replica != null) {
        Replica.Versioned<Summary> summary = replica.summary(command.getNumber() == 1);
        models.add(Protocol.describe(name, summary.version(), summary.value()));
      }
    }
    return models;
  }
}
