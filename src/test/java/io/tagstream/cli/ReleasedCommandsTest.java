package io.tagstream.cli;

import io.tagstream.Released;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Released command lines still parse. {@link Released} says how to record a later release. */
class ReleasedCommandsTest {
  @Test
  void everyReleasedCommandTakesTheSameArgumentsAndRequiresNoMore() throws IOException {
    Released.assertKept("commands.txt", commands());
  }

  static Stream<String> commands() {
    return describe(Main.commandLine(name -> true).getCommandSpec());
  }

  private static Stream<String> describe(CommandSpec command) {
    List<String> lines = new ArrayList<>();
    lines.add(requires(command, ArgSpec::required));
    // Files that have become optional are still taken.
    lines.add(requires(command, argument -> argument.required() || argument.isPositional()));
    for (ArgSpec argument : command.args()) {
      Stream<String> names =
          argument instanceof OptionSpec option
              ? Stream.of(option.names())
              : Stream.of(name(argument));
      names.forEach(
          name ->
              Stream.of(describe(argument), describe(argument).replace("0..*", "1..*"))
                  .forEach(form -> lines.add(name + form)));
    }
    return Stream.concat(
        lines.stream().map(line -> command.qualifiedName() + ": " + line),
        command.subcommands().values().stream().flatMap(sub -> describe(sub.getCommandSpec())));
  }

  private static String requires(CommandSpec command, Predicate<ArgSpec> required) {
    return "requires "
        + command.args().stream()
            .filter(required)
            .map(ReleasedCommandsTest::name)
            .sorted()
            .toList();
  }

  private static String describe(ArgSpec argument) {
    boolean takesValue = argument.arity().max() > 0;
    Object fallback =
        argument.defaultValue() == null ? argument.initialValue() : argument.defaultValue();
    return (takesValue ? " takes " + argument.arity() : "")
        + (argument.isMultiValue() ? ", repeatable" : "")
        + (argument.splitRegex().isEmpty() ? "" : ", split at '" + argument.splitRegex() + "'")
        + (takesValue && !argument.isMultiValue() && fallback != null
            ? ", default " + fallback
            : "");
  }

  private static String name(ArgSpec argument) {
    return argument instanceof OptionSpec option ? option.longestName() : argument.paramLabel();
  }
}
