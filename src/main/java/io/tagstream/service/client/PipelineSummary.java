package io.tagstream.service.client;

import io.tagstream.avro.internal.PipelineReport;
import io.tagstream.streams.pipeline.PipelineSpec;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One pipeline over all the instances that have it.
 *
 * @param report that of the instance which most needs attention, among those that have not stopped
 * @param instances how many have not stopped
 */
public record PipelineSummary(PipelineReport report, int instances, List<String> unmatchedPaths) {
  public static final String WAITING = "waiting";
  public static final String STARTING = "starting";
  public static final String RUNNING = "running";
  public static final String STOPPED = "stopped";

  private static final List<String> BY_INTEREST = List.of(WAITING, RUNNING, STARTING, STOPPED);

  static PipelineSummary of(List<PipelineReport> reports) {
    return new PipelineSummary(
        Collections.min(
            reports, Comparator.comparingInt(report -> BY_INTEREST.indexOf(report.getState()))),
        (int) reports.stream().filter(report -> !report.getState().equals(STOPPED)).count(),
        reports.stream()
            .flatMap(report -> report.getUnmatchedPaths().stream())
            .distinct()
            .sorted()
            .toList());
  }

  /** For a pipeline that is configured, and that no instance reports. */
  public static PipelineSummary absent(PipelineSpec spec) {
    return of(
        List.of(
            new PipelineReport(
                spec.name(),
                spec.revision(),
                spec.definition(),
                STOPPED,
                "no instance runs it",
                List.of())));
  }

  public String name() {
    return report.getName();
  }

  public String setting(String name) {
    return report.getDefinition().getOrDefault(name, "");
  }

  /** For printing as JSON. The lag is null where it is not known. */
  public Map<String, @Nullable Object> fields(@Nullable Long lag) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    fields.put("name", name());
    fields.put("state", report.getState());
    fields.put("reason", report.getReason());
    fields.put("lag", lag);
    fields.put("instances", instances);
    fields.put("revision", report.getRevision());
    List.of("source", "sink", "model", "writes").forEach(name -> fields.put(name, setting(name)));
    fields.put("unmatchedPaths", unmatchedPaths);
    return fields;
  }
}
