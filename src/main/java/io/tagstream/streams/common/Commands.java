package io.tagstream.streams.common;

import io.tagstream.avro.internal.Command;
import io.tagstream.avro.internal.CommandKind;
import io.tagstream.data.Limits;
import java.nio.ByteBuffer;
import java.util.UUID;

/**
 * Makes and reads commands. The stored record has one number, whose meaning depends on the kind, so
 * each meaning has its name here and nothing else touches the number.
 */
public final class Commands {
  private Commands() {}

  public static String newId() {
    return UUID.randomUUID().toString();
  }

  private static Command of(String id, CommandKind kind, String model, long number) {
    return new Command(id, kind, model, number, ByteBuffer.allocate(0));
  }

  public static Command read(byte[] value) {
    Command command = Protocol.COMMANDS.decodeAvro(value);
    Limits.check(command.getId().length(), Limits.ID_CHARS, "characters in a command's id");
    return command;
  }

  /** Whether the taggers answer it. The learner answers all others. */
  public static boolean isForTaggers(Command command) {
    return command.getKind() == CommandKind.DESCRIBE || command.getKind() == CommandKind.LIST;
  }

  /** Asks for a reply once every earlier record of the model is published. */
  public static Command barrier(String id, String model) {
    return of(id, CommandKind.BARRIER, model, 0);
  }

  /** A barrier that also asks for a base, on behalf of a tagger that could not load a version. */
  public static Command baseRequest(String model, long missingVersion) {
    return of(newId(), CommandKind.BARRIER, model, missingVersion);
  }

  /** 0 for a barrier that asks for no base. */
  public static long missingVersion(Command barrier) {
    return barrier.getNumber();
  }

  /** A piece of the upload that the command with this id needs. */
  public static Command part(String id, String model, int index, byte[] data) {
    return new Command(id, CommandKind.PART, model, (long) index, ByteBuffer.wrap(data));
  }

  public static long partIndex(Command part) {
    return part.getNumber();
  }

  /** An import, a creation or a change of settings, which follows its parts. */
  public static Command afterParts(String id, CommandKind kind, String model, int partCount) {
    return of(id, kind, model, partCount);
  }

  public static boolean followsParts(Command command) {
    return command.getKind() == CommandKind.IMPORT
        || command.getKind() == CommandKind.CONFIGURE
        || command.getKind() == CommandKind.CREATE;
  }

  public static long partCount(Command afterParts) {
    return afterParts.getNumber();
  }

  public static Command export(String model, boolean withReservoir) {
    return of(newId(), CommandKind.EXPORT, model, withReservoir ? 0 : 1);
  }

  public static boolean withReservoir(Command export) {
    return export.getNumber() != 1;
  }

  /** Asks for a page of the versions before a bound. */
  public static Command versions(String model, long bound) {
    return of(newId(), CommandKind.VERSIONS, model, bound);
  }

  public static long versionBound(Command versions) {
    return versions.getNumber();
  }

  public static Command rollback(String model, long version) {
    return of(newId(), CommandKind.ROLLBACK, model, version);
  }

  public static long rollbackVersion(Command rollback) {
    return rollback.getNumber();
  }

  public static Command delete(String model) {
    return of(newId(), CommandKind.DELETE, model, 0);
  }

  public static Command describe(String model, boolean withChecksum) {
    return of(newId(), CommandKind.DESCRIBE, model, withChecksum ? 1 : 0);
  }

  public static boolean withChecksum(Command describe) {
    return describe.getNumber() == 1;
  }

  public static Command list() {
    return of(newId(), CommandKind.LIST, "", 0);
  }
}
