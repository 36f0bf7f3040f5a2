package io.tagstream.io;

import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The paths of the strings to tag in a document. A step is a name, an index, {@code *} for any one
 * of those, or {@code **} for any number of them.
 */
public record TextPaths(List<String> paths) {

  private static final int MAX_PATHS = 1_000;
  private static final Pattern BRACKETS = Pattern.compile("\\[(\\*|\\d*)]");

  public static final TextPaths ALL = new TextPaths(List.of("**"));

  public TextPaths {
    Limits.check(paths.size(), MAX_PATHS, "paths in texts");
    paths.forEach(TextPaths::check);
  }

  private static void check(String path) {
    String dotted =
        BRACKETS
            .matcher(path)
            .replaceAll(index -> "." + (index.group(1).isEmpty() ? "*" : index.group(1)))
            .replaceFirst("^\\$?\\.", "");
    if (!dotted.equals(path)) {
      throw new Refusal("write the path " + Refusal.quote(path) + " as " + Refusal.quote(dotted));
    }
    String[] steps = path.split("\\.", -1);
    Limits.check(steps.length, Limits.NESTING, "steps in a path");
    if (!Stream.of(steps).allMatch(step -> step.matches("[^*]+|\\*\\*?"))) {
      throw new Refusal(
          "in the path "
              + Refusal.quote(path)
              + ", each step between dots must be a name, an index, * or **");
    }
  }

  public boolean isEmpty() {
    return paths.isEmpty();
  }
}
