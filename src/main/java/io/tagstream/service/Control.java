package io.tagstream.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.avro.internal.Command;
import io.tagstream.avro.internal.CommandKind;
import io.tagstream.avro.internal.ModelDescription;
import io.tagstream.avro.internal.Reply;
import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import io.tagstream.io.AtomicFile;
import io.tagstream.model.ModelFile;
import io.tagstream.streams.Parts;
import io.tagstream.streams.Protocol;
import io.tagstream.streams.Topic;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The commands that a running service answers. */
public final class Control implements AutoCloseable {
  /** How long a tagger may take over one version. */
  private static final Duration LOADING = Duration.ofMinutes(2);

  private final Connection connection;
  private final Inbox replies;

  public Control(Connection connection) {
    this.connection = connection;
    this.replies = connection.open(Topic.REPLIES);
  }

  /** The served models, without checksums. */
  public List<ModelDescription> list() {
    connection.require(Role.TAGGER);
    return askTagger(command(CommandKind.LIST, ""), 0);
  }

  /** A served model with its checksum. */
  public ModelDescription show(String model) {
    connection.require(Role.TAGGER);
    Command command = command(CommandKind.DESCRIBE, model);
    command.setNumber(1);
    return askTagger(command, 0).stream()
        .findFirst()
        .orElseThrow(() -> new Refusal(Protocol.noModel(model)));
  }

  public void export(String model, Path file) throws IOException {
    AtomicFile.checkPlace(file);
    connection.require(Role.LEARNER);
    Command command = command(CommandKind.EXPORT, model);
    send(command, null);
    AtomicFile.write(
        file,
        out -> {
          for (Reply reply = reply(command, Role.LEARNER);
              reply.getPart() != null;
              reply = reply(command, Role.LEARNER)) {
            out.write(Protocol.bytes(reply.getPart()));
          }
        });
  }

  /** Returns the model's version once it is served. */
  public long importModel(Path file, String model) throws IOException {
    ModelFile.verify(file);
    connection.require(Role.LEARNER);
    Command command = command(CommandKind.IMPORT_PART, model);
    try (InputStream in = Files.newInputStream(file)) {
      for (byte[] part = in.readNBytes(Parts.PART_BYTES);
          part.length > 0;
          part = in.readNBytes(Parts.PART_BYTES)) {
        command.setData(ByteBuffer.wrap(part));
        send(command, null);
        command.setNumber(command.getNumber() + 1);
      }
    }
    command.setKind(CommandKind.IMPORT);
    command.setData(ByteBuffer.allocate(0));
    send(command, null);
    return served(command);
  }

  /** Changes a live model's settings, and returns its version once that is served. */
  public long configure(String model, Map<String, String> changes) {
    connection.require(Role.LEARNER);
    Command command = command(CommandKind.CONFIGURE, model);
    command.setSettings(changes);
    Limits.check(
        Protocol.COMMANDS.encode(command).length,
        Limits.RECORD_BYTES,
        "bytes of settings for a live model");
    send(command, null);
    return served(command);
  }

  /**
   * Returns once all that was sent to these models on this connection is learned and served, or
   * refused.
   */
  void catchUp(Collection<String> models) {
    connection.require(Role.LEARNER);
    for (String model : models) {
      Command command = command(CommandKind.BARRIER, model);
      connection.send(
          Topic.EXAMPLES, null, model, null, Map.of(Protocol.BARRIER_HEADER, command.getId()));
      served(command);
    }
  }

  /**
   * Waits for the learner's answer, and then for every tagger to hold the version that it names.
   */
  private long served(Command command) {
    long version = reply(command, Role.LEARNER).getVersion();
    connection.require(Role.TAGGER);
    int partitions = version == 0 ? 0 : connection.partitions(Topic.COMMANDS);
    for (int partition = 0; partition < partitions; partition++) {
      awaitServed(command.getModel(), version, partition);
    }
    return version;
  }

  private void awaitServed(String model, long version, int partition) {
    long served = -1;
    Instant deadline = Instant.MAX;
    while (true) {
      long now =
          askTagger(command(CommandKind.DESCRIBE, model), partition).stream()
              .mapToLong(ModelDescription::getVersion)
              .sum();
      if (now >= version) {
        return;
      }
      deadline = now > served ? Instant.now().plus(LOADING) : deadline;
      served = now;
      if (Instant.now().isAfter(deadline)) {
        throw new Refusal(
            "a tagger is stuck at version "
                + served
                + " of "
                + model
                + ", short of "
                + version
                + "; see its log");
      }
      Cluster.pause();
    }
  }

  private List<ModelDescription> askTagger(Command command, int partition) {
    send(command, partition);
    List<ModelDescription> models = new ArrayList<>();
    for (Reply reply = reply(command, Role.TAGGER);
        reply.getModel() != null;
        reply = reply(command, Role.TAGGER)) {
      models.add(reply.getModel());
    }
    return models;
  }

  private static Command command(CommandKind kind, String model) {
    return Protocol.command(UUID.randomUUID().toString(), kind, model);
  }

  private void send(Command command, @Nullable Integer partition) {
    connection.send(
        Topic.COMMANDS, partition, command.getModel(), Protocol.COMMANDS.encode(command), Map.of());
  }

  private Reply reply(Command command, Role from) {
    connection.flush();
    byte[] id = command.getId().getBytes(UTF_8);
    Reply reply =
        replies.next(
            connection.applicationId(from),
            record ->
                Arrays.equals(record.key(), id) ? Protocol.REPLIES.decode(record.value()) : null);
    if (reply.getError() != null) {
      throw new Refusal(reply.getError());
    }
    return reply;
  }

  @Override
  public void close() {
    replies.close();
  }
}
