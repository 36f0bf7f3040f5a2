package io.tagstream.streams.learner;

import io.tagstream.avro.internal.Command;
import io.tagstream.avro.internal.CommandKind;
import io.tagstream.avro.internal.Ledger;
import io.tagstream.avro.internal.Reply;
import io.tagstream.avro.internal.Routed;
import io.tagstream.avro.internal.RoutedHeader;
import io.tagstream.avro.internal.Version;
import io.tagstream.data.Hashing;
import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import io.tagstream.model.training.Model;
import io.tagstream.model.training.ModelFile;
import io.tagstream.streams.common.Heap;
import io.tagstream.streams.common.Parts;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.learner.ModelStore.Shelf;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Carries out the commands to one model. A crash before a command's reply has it done again. */
final class ModelCommands {
  private static final int MAX_PARTS = 1 << 18;

  private static final int MAX_ATTEMPTS = 3;

  /** On a journalled command, once for each time that it was begun. */
  private static final String ATTEMPT_HEADER = "tagstream.attempt";

  /** The commands that build another model, which may take more memory than there is. */
  private static final Set<CommandKind> BUILDING =
      Set.of(CommandKind.IMPORT, CommandKind.CONFIGURE, CommandKind.ROLLBACK);

  private final ModelWorker owned;
  private final Clerk clerk;
  private final ModelHistory history;

  ModelCommands(ModelWorker owned, Clerk clerk, ModelHistory history) {
    this.owned = owned;
    this.clerk = clerk;
    this.history = history;
  }

  void obey(Routed entry) {
    Command command = Protocol.readCommand(Protocol.bytes(entry.getValue()));
    Reply reply = Protocol.reply(command, 0);
    Runnable answer = () -> answer(command, reply);
    try {
      if (BUILDING.contains(command.getKind())) {
        countAttempt(entry);
      }
      switch (command.getKind()) {
        case IMPORT -> {
          Model imported = Clerk.readModel(staged(command));
          owned.monitor().restart(0);
          owned.install(imported, "import", true, answer);
        }
        case CONFIGURE -> configure(command, answer);
        case ROLLBACK -> rollBack(command.getNumber(), answer);
        case DELETE -> {
          requireModel();
          owned.delete(answer);
        }
        case VERSIONS -> {
          requireModel();
          reply.setVersions(history.before(command.getNumber()));
          answer.run();
        }
        case EXPORT -> {
          export(command);
          answer.run();
        }
        default -> {
          Refusal suspension = owned.suspension();
          if (suspension != null) {
            throw suspension;
          }
          if (command.getNumber() > 0) {
            owned.republish(command.getNumber());
          }
          answer.run();
        }
      }
    } catch (Refusal refusal) {
      reply.setError(refusal.reason());
      answer.run();
    }
  }

  /** A command that kills the process would otherwise kill each next owner of the model too. */
  private void countAttempt(Routed entry) {
    List<RoutedHeader> headers = new ArrayList<>(entry.getHeaders());
    if (headers.stream().filter(header -> header.getKey().equals(ATTEMPT_HEADER)).count()
        >= MAX_ATTEMPTS) {
      throw new Refusal(
          "the learner stopped each of the "
              + MAX_ATTEMPTS
              + " times that it began this command, and the model is unchanged; if it ran out of memory, "
              + Heap.ADVICE);
    }
    headers.add(new RoutedHeader(ATTEMPT_HEADER, null));
    entry.setHeaders(headers);
    owned.rewrite(entry);
  }

  private void answer(Command command, Reply reply) {
    Ledger ledger = clerk.ledger;
    reply.setVersion(
        command.getKind() == CommandKind.DELETE ? ledger.getVersion() : ledger.getServed());
    reply.setHeld(owned.held());
    owned.finish(
        outbox -> {
          outbox.reply(reply);
          outbox.commitSoon();
        });
    if (command.getKind() == CommandKind.IMPORT || command.getKind() == CommandKind.CONFIGURE) {
      clerk.drop(Shelf.STAGED, firstPart(command), firstPart(command) + parts(command));
      clerk.file();
    }
  }

  /** Where the parts for a command are staged, apart from those of any other under way. */
  static long firstPart(Command command) {
    return Hashing.of(command.getId()) >>> 33 << 31;
  }

  private static int parts(Command command) {
    return (int) Math.max(0, Math.min(command.getNumber(), MAX_PARTS));
  }

  private InputStream staged(Command command) {
    return clerk.parts(Shelf.STAGED, firstPart(command), parts(command));
  }

  private void requireModel() {
    if (owned.isVacant()) {
      throw new Refusal(Protocol.noModel(clerk.model));
    }
  }

  private void configure(Command command, Runnable answer) {
    Map<String, String> changes;
    try {
      changes = Protocol.SETTINGS.decodeAvro(staged(command).readAllBytes()).getSettings();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String cause = "configure " + String.join(", ", new TreeSet<>(changes.keySet()));
    owned.install(
        owned.existing().withSettings(changes),
        cause.substring(0, Math.min(cause.length(), Limits.LABEL_CHARS)),
        false,
        answer);
  }

  private void rollBack(long number, Runnable answer) {
    requireModel();
    Version version = history.find(number);
    Model model = history.rebuild(version);
    owned.monitor().restart(version.getScore());
    String cause = "rollback to " + number;
    owned.install(
        model,
        cause,
        true,
        () -> {
          owned.monitor().tell("rollback", model.examples(), cause);
          answer.run();
        });
  }

  private void export(Command command) {
    Model model = owned.existing();
    Parts.write(
        out -> {
          if (command.getNumber() == 1) {
            ModelFile.writeWithoutReservoir(model, out);
          } else {
            ModelFile.write(model, out);
          }
        },
        (index, part, last) -> {
          Reply reply = Protocol.reply(command, index);
          reply.setPart(ByteBuffer.wrap(part));
          clerk.send(outbox -> outbox.reply(reply));
          clerk.file();
        });
  }
}
