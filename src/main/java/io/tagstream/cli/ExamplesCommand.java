package io.tagstream.cli;

import io.tagstream.data.Example;
import io.tagstream.data.Refusal;
import io.tagstream.io.JsonWriter;
import io.tagstream.io.Records;
import io.tagstream.io.corpus.ConllWriter;
import io.tagstream.service.client.KeptExamples;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Exports, counts, checks and deletes the examples that a model keeps.",
    subcommands = {
      ExamplesCommand.Export.class,
      ExamplesCommand.ListCounts.class,
      ExamplesCommand.Check.class,
      ExamplesCommand.Forget.class
    })
final class ExamplesCommand {

  /** A command to some of a model's examples. */
  abstract static class FilteredCommand extends ModelCommand.SingleModelCommand {
    @Option(names = "--source", paramLabel = "SOURCE", description = "Only those of this source.")
    private @Nullable String source;

    @Option(
        names = "--undone",
        description = "Those that a rollback or a rebuild has undone, in place of the others.")
    private boolean undone;

    KeptExamples.Filter filter() {
      return new KeptExamples.Filter(source, undone);
    }
  }

  @Command(
      name = "export",
      description = "Writes the kept examples to standard output, in the order learned.")
  static final class Export extends FilteredCommand {
    @Option(
        names = "--output-format",
        paramLabel = "jsonl|conll",
        description = "jsonl, the default, holds all of each example.")
    private String format = "jsonl";

    private long written;
    private long reduced;

    @Override
    public void run(Terminal terminal) throws IOException {
      boolean asColumns = format.equalsIgnoreCase("conll");
      if (!asColumns && !format.equalsIgnoreCase("jsonl")) {
        throw new UsageException(
            "--output-format must be jsonl or conll, not " + Refusal.quote(format));
      }
      String name = name();
      connect(
          admin ->
              new KeptExamples(admin, name)
                  .forEach(
                      filter(),
                      example -> {
                        if (asColumns) {
                          writeColumns(example, terminal);
                        } else {
                          terminal.write(JsonWriter.writeLines(List.of(example.fields())));
                        }
                        written++;
                      }));
      if (written == 0) {
        terminal.note("model " + name + " keeps no such example; see 'examples list'");
      }
      if (reduced > 0) {
        terminal.note(
            "tagstream: warning: "
                + reduced
                + " examples have spacing, context, covers, a weight or a correction, which only jsonl holds");
      }
    }

    private void writeColumns(KeptExamples.Item item, Terminal terminal) throws IOException {
      Example example = Records.example(item.record());
      try {
        terminal.write(ConllWriter.write(example));
        reduced += ConllWriter.isLossless(example) ? 0 : 1;
      } catch (Refusal refusal) {
        terminal.fail(refusal.at("example " + item.number() + " is left out"));
      }
    }
  }

  @Command(name = "list", description = "Counts the kept examples by source and by label.")
  static final class ListCounts extends FilteredCommand {
    @Option(names = "--json", description = "Write a JSON object.")
    private boolean json;

    @Override
    public void run(Terminal terminal) throws IOException {
      String name = name();
      connect(admin -> print(new KeptExamples(admin, name).counts(filter()), terminal));
    }

    private void print(KeptExamples.Counts counts, Terminal terminal) throws IOException {
      if (json) {
        terminal.write(JsonWriter.writeLines(List.of(counts.fields())));
        return;
      }
      terminal.print(
          "%d examples%s%s",
          counts.examples(),
          counts.others() == 0
              ? ""
              : ", and "
                  + counts.others()
                  + (filter().undone() ? " that are not undone" : " that are undone"),
          counts.dropped() == 0
              ? ""
              : "; " + counts.dropped() + " older ones were deleted to stay within keep-examples");
      printTable("source", "examples", counts.sources(), terminal);
      printTable("label", "times", counts.labels(), terminal);
      if (!counts.challengers().isEmpty()) {
        terminal.print("%nfollowed by %s", String.join(", ", counts.challengers()));
      }
    }

    private static void printTable(
        String what, String unit, Map<String, Long> counts, Terminal terminal) throws IOException {
      String row =
          "%-"
              + counts.keySet().stream()
                  .mapToInt(String::length)
                  .reduce("(none)".length(), Math::max)
              + "s  %9s";
      terminal.print("%n" + row, what, unit);
      for (Map.Entry<String, Long> count : counts.entrySet()) {
        terminal.print(
            row,
            count.getKey().isEmpty() ? "(none)" : Refusal.printable(count.getKey()),
            count.getValue());
      }
    }
  }

  @Command(
      name = "check",
      description =
          "Lists the examples that are most likely mislabelled, judged by models that did not learn them.")
  static final class Check extends ModelCommand.SingleModelCommand {
    @Option(names = "--limit", paramLabel = "N", description = "How many, at most (200).")
    private int limit = 200;

    @Option(names = "--json", description = "Write JSON Lines, each of which is also the example.")
    private boolean json;

    @Override
    public void run(Terminal terminal) throws IOException {
      if (limit < 1) {
        throw new UsageException("--limit must be at least 1");
      }
      String name = name();
      connect(
          admin ->
              print(
                  new KeptExamples(admin, name)
                      .check(limit, share -> terminal.longProgress("checking", 0, share)),
                  terminal));
    }

    private void print(List<Map<String, Object>> suspects, Terminal terminal) throws IOException {
      if (json) {
        terminal.write(JsonWriter.writeLines(suspects));
        return;
      }
      for (Map<String, Object> suspect : suspects) {
        String origin =
            Stream.of("number", "id", "source")
                .filter(suspect::containsKey)
                .map(field -> field + " " + suspect.get(field))
                .collect(Collectors.joining(", "));
        terminal.print(
            "%s%n  %s%n  labelled   %s%n  suggested  %s",
            Stream.of(
                    origin, suspect.get("input"), suspect.get("labelled"), suspect.get("suggested"))
                .map(text -> Refusal.printable(String.valueOf(text)))
                .toArray());
      }
      if (suspects.isEmpty()) {
        terminal.note("no example looks mislabelled");
      }
    }
  }

  @Command(
      name = "forget",
      description = "Deletes kept examples by their numbers. 'model rebuild' then unlearns them.")
  static final class Forget extends ModelCommand.SingleModelCommand {
    @Parameters(
        arity = "1..*",
        paramLabel = "NUMBER",
        description = "As 'examples check' and 'examples export' give it.")
    private final List<Long> numbers = new ArrayList<>();

    @Override
    public void run(Terminal terminal) throws IOException {
      String name = name();
      connect(
          admin -> {
            for (long number : numbers) {
              new KeptExamples(admin, name).forget(number);
              terminal.print("deleted example %d of %s", number, name);
            }
          });
    }
  }
}
