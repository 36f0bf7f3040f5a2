package io.tagstream.cli;

import io.tagstream.avro.internal.Comparison;
import io.tagstream.avro.internal.Disagreement;
import io.tagstream.data.Refusal;
import io.tagstream.eval.PairedF1;
import io.tagstream.io.JsonWriter;
import io.tagstream.service.client.ComparisonReport;
import io.tagstream.service.client.Rebuilds;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "compare",
    description = "Compares a challenger with its model, on examples that neither had learned.")
final class CompareCommand extends ModelCommand.SingleModelCommand {
  private static final int SHOWN_DISAGREEMENTS = 5;

  @Option(
      names = "--with",
      required = true,
      paramLabel = "CHALLENGER",
      description = "One that 'model rebuild --as' has made.")
  private String challenger;

  @Option(names = "--json", description = "Write a JSON object.")
  private boolean json;

  @Override
  public void run(Terminal terminal) throws IOException {
    String name = name();
    String with = ModelOptions.checkedName(challenger);
    connect(admin -> print(new Rebuilds(admin, name).compare(with), terminal));
  }

  private void print(ComparisonReport report, Terminal terminal) throws IOException {
    if (json) {
      terminal.write(JsonWriter.writeLines(List.of(report.fields())));
      return;
    }
    Comparison comparison = report.comparison();
    if (comparison.getExamples() > 0) {
      printTable(report, terminal);
    }
    String verdict = report.verdict();
    terminal.print(
        "On %d new examples, %s%s.",
        comparison.getExamples(),
        verdict.equals("undecided")
            ? "neither is clearly better"
            : challenger + " is " + verdict + " than " + name(),
        report.isFollowing() ? "" : "; it does not follow " + name() + " now");
    List<Disagreement> all = comparison.getDisagreements();
    for (Disagreement one :
        all.subList(Math.max(0, all.size() - SHOWN_DISAGREEMENTS), all.size())) {
      terminal.print(
          "%n%s%n  labelled    %s%n  model       %s%n  challenger  %s",
          Stream.of(one.getText(), one.getLabelled(), one.getModel(), one.getChallenger())
              .map(Refusal::printable)
              .toArray());
    }
  }

  private static void printTable(ComparisonReport report, Terminal terminal) throws IOException {
    SortedMap<String, PairedF1> labels = report.byLabel();
    String name =
        "%-"
            + labels.keySet().stream()
                .mapToInt(String::length)
                .reduce("overall".length(), Math::max)
            + "s";
    terminal.print(name + "   model  challenger  difference  95%% interval", "F1");
    for (Map.Entry<String, PairedF1> row :
        Stream.concat(labels.entrySet().stream(), Stream.of(Map.entry("overall", report.total())))
            .toList()) {
      PairedF1 scores = row.getValue();
      terminal.print(
          name + "  %6.2f  %10.2f  %+10.2f  %+.2f to %+.2f",
          Refusal.printable(row.getKey()),
          100 * scores.first(),
          100 * scores.second(),
          100 * scores.difference(),
          100 * scores.interval().get(0),
          100 * scores.interval().get(1));
    }
  }
}
