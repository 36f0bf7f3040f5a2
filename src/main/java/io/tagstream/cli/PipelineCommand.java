package io.tagstream.cli;

import io.tagstream.data.Refusal;
import io.tagstream.io.JsonWriter;
import io.tagstream.service.client.Connection;
import io.tagstream.service.client.PipelineDirectory;
import io.tagstream.service.client.PipelineSummary;
import io.tagstream.service.config.Config;
import io.tagstream.streams.pipeline.PipelineSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.common.errors.AuthorizationException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = "Tries a pipeline without running it, and lists those that run.",
    subcommands = {PipelineTryCommand.class, PipelineCommand.ListPipelines.class})
final class PipelineCommand {

  @Command(name = "list", description = "Shows each pipeline's state and lag, and why it waits.")
  static final class ListPipelines implements Action {
    @Option(names = "--json", description = "Write a JSON array.")
    private boolean json;

    @Mixin private ClusterOptions cluster;
    @Mixin private SettingOptions settings;

    @Override
    public void run(Terminal terminal) throws IOException {
      Config config = settings.config(cluster);
      SortedMap<String, PipelineSummary> pipelines = new TreeMap<>();
      config
          .pipelines()
          .specs(config)
          .forEach(spec -> pipelines.put(spec.name(), PipelineSummary.absent(spec)));
      Map<String, Long> lags = new HashMap<>();
      try (Connection connection = new Connection(config);
          PipelineDirectory directory = new PipelineDirectory(connection)) {
        directory.read();
        directory.summaries().forEach(summary -> pipelines.put(summary.name(), summary));
        pipelines.forEach(
            (name, summary) -> {
              try {
                lags.put(
                    name,
                    connection
                        .cluster()
                        .consumerLag(
                            config.applicationId(PipelineSpec.applicationName(name)),
                            summary.setting("source")));
              } catch (AuthorizationException e) {
                terminal.note("The lag of " + name + " is not shown: " + e.getMessage());
              }
            });
      }
      if (json) {
        terminal.write(
            JsonWriter.writeLines(
                List.of(
                    pipelines.values().stream()
                        .map(summary -> summary.fields(lags.get(summary.name())))
                        .toList())));
      } else {
        print(pipelines.values(), lags, terminal);
      }
    }

    private static void print(
        Collection<PipelineSummary> pipelines, Map<String, Long> lags, Terminal terminal)
        throws IOException {
      String row =
          "%-"
              + pipelines.stream().mapToInt(summary -> summary.name().length()).reduce(4, Math::max)
              + "s  %-10s  %-8s  %9s  %s";
      terminal.print(row, "name", "writes", "state", "lag", "note");
      for (PipelineSummary summary : pipelines) {
        List<String> notes = new ArrayList<>();
        if (summary.report().getReason() != null) {
          notes.add(summary.report().getReason());
        }
        summary
            .unmatchedPaths()
            .forEach(path -> notes.add("the path " + Refusal.quote(path) + " finds no text"));
        terminal.print(
            "%s",
            Refusal.printable(
                row.formatted(
                        summary.name(),
                        summary.setting("writes"),
                        summary.report().getState(),
                        Objects.toString(lags.get(summary.name()), "?"),
                        String.join("; ", notes))
                    .stripTrailing()));
      }
    }
  }
}
