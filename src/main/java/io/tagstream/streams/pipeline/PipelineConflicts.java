package io.tagstream.streams.pipeline;

import static java.util.Objects.requireNonNull;

import io.tagstream.data.Refusal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds pipelines that must not run together, from their {@link PipelineSpec#definition}s by name.
 */
public final class PipelineConflicts {
  private static final String DOUBTFUL = "doubtful.topic";

  private PipelineConflicts() {}

  /** How two definitions of one pipeline differ, in words; null if they do not. */
  public static @Nullable String difference(Map<String, String> here, Map<String, String> there) {
    return Stream.concat(here.keySet().stream(), there.keySet().stream())
        .sorted()
        .filter(setting -> !Objects.equals(here.get(setting), there.get(setting)))
        .map(
            setting ->
                setting
                    + " is "
                    + describe(here.get(setting))
                    + " here and "
                    + describe(there.get(setting))
                    + " there")
        .findFirst()
        .orElse(null);
  }

  private static String describe(@Nullable String value) {
    return value == null ? "at its default" : Refusal.quote(value);
  }

  /** Why the named pipeline cannot run beside the others; null if it can. */
  public static @Nullable String among(String name, Map<String, Map<String, String>> all) {
    Map<String, String> own = requireNonNull(all.get(name));
    for (Map.Entry<String, Map<String, String>> other : new TreeMap<>(all).entrySet()) {
      Optional<String> shared =
          outputs(own).stream().filter(outputs(other.getValue())::contains).findFirst();
      if (shared.isPresent() && masks(own) != masks(other.getValue())) {
        return "it shares topic "
            + shared.get()
            + " with pipeline "
            + other.getKey()
            + ", and only one of the two masks what it writes there";
      }
    }
    List<String> circle = new ArrayList<>();
    return leadsTo(requireNonNull(own.get("source")), name, all, circle, new HashSet<>())
        ? "it would read what it writes, "
            + (circle.size() == 1
                ? "on topic " + own.get("source")
                : "in a circle of pipelines: " + String.join(", ", circle))
        : null;
  }

  public static boolean masks(Map<String, String> definition) {
    return PipelineSpec.Writes.MASKED.title().equals(definition.get("writes"));
  }

  private static List<String> outputs(Map<String, String> definition) {
    return Stream.of("sink", DOUBTFUL).map(definition::get).filter(Objects::nonNull).toList();
  }

  /** Whether a pipeline's records reach a topic. The route then holds the pipelines on the way. */
  private static boolean leadsTo(
      String topic,
      String from,
      Map<String, Map<String, String>> all,
      List<String> route,
      Set<String> seen) {
    route.add(from);
    List<String> outputs = outputs(requireNonNull(all.get(from)));
    if (outputs.contains(topic)) {
      return true;
    }
    for (Map.Entry<String, Map<String, String>> next : all.entrySet()) {
      if (outputs.contains(next.getValue().get("source"))
          && seen.add(next.getKey())
          && leadsTo(topic, next.getKey(), all, route, seen)) {
        return true;
      }
    }
    route.remove(route.size() - 1);
    return false;
  }
}
