package io.tagstream.io;

import com.fasterxml.jackson.databind.JsonNode;
import io.tagstream.data.Refusal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the strings at some {@link TextPaths}, in one pass over a document. Threads may share it.
 */
public final class TextFinder {
  /** The steps of all paths, one path after another. A position among them is a partial match. */
  private final List<Step> steps = new ArrayList<>();

  private final BitSet starts = new BitSet();

  /**
   * A step of a path, or the end of one.
   *
   * @param rest this step and all after it; empty at the end
   * @param takesAllBelow at the end, whether the path names its last step. It then takes every
   *     string below too, so that a list where a string was expected is not passed over.
   */
  private record Step(int path, String name, String rest, boolean takesAllBelow) {}

  /** Where a value is. Its text is built on demand, as a long name may be above many values. */
  public record Place(@Nullable Place parent, String step) {
    public String path() {
      return parent == null ? step : parent.path() + "." + step;
    }
  }

  /** A string that was found. The place is null for the whole document. */
  public record Match(@Nullable Place place, StringNode string) {}

  /**
   * What a document holds.
   *
   * @param matchedPaths the indices of the paths that led to a string
   */
  public record Found(List<Match> matches, BitSet matchedPaths) {}

  public TextFinder(TextPaths texts) {
    for (int path = 0; path < texts.paths().size(); path++) {
      List<String> names = List.of(texts.paths().get(path).split("\\."));
      starts.set(steps.size());
      for (int i = 0; i < names.size(); i++) {
        steps.add(
            new Step(path, names.get(i), String.join(".", names.subList(i, names.size())), false));
      }
      steps.add(new Step(path, "", "", !names.get(names.size() - 1).startsWith("*")));
    }
  }

  /** Each string once, in the document's order. Every value of a duplicate field counts. */
  public Found find(Document document) {
    JsonNode root = document.at("");
    Found found = new Found(new ArrayList<>(), new BitSet());
    visit(root, null, skipAnyDepth((BitSet) starts.clone()), found);
    // Text, a number, or JSON that was encoded twice, would otherwise pass as a record with absent
    // fields.
    if (found.matches.isEmpty() && !root.isContainerNode() && !root.isNull()) {
      throw new Refusal("the value has no fields, so texts can find nothing in it");
    }
    return found;
  }

  private void visit(JsonNode node, @Nullable Place place, BitSet positions, Found found) {
    if (positions.isEmpty()) {
      return;
    }
    if (node instanceof DuplicateField) {
      node.forEach(value -> visit(value, place, positions, found));
    } else if (node.isObject()) {
      node.properties()
          .forEach(
              field ->
                  visit(
                      field.getValue(),
                      new Place(place, field.getKey()),
                      advance(positions, field.getKey()),
                      found));
    } else if (node.isArray()) {
      for (int i = 0; i < node.size(); i++) {
        String index = Integer.toString(i);
        visit(node.get(i), new Place(place, index), advance(positions, index), found);
      }
    } else {
      visitValue(node, place, positions, found);
    }
  }

  private void visitValue(JsonNode node, @Nullable Place place, BitSet positions, Found found) {
    boolean matches = false;
    for (int at = positions.nextSetBit(0); at >= 0; at = positions.nextSetBit(at + 1)) {
      Step step = steps.get(at);
      if (step.takesAllBelow && node.isBinary()) {
        throw new Refusal("a field that texts names is no Avro string, but bytes");
      }
      if (step.rest.isEmpty() && node instanceof StringNode) {
        found.matchedPaths.set(step.path);
        matches = true;
      }
    }
    if (matches) {
      found.matches.add(new Match(place, (StringNode) node));
    }
  }

  private BitSet advance(BitSet positions, String name) {
    BitSet next = new BitSet();
    for (int at = positions.nextSetBit(0); at >= 0; at = positions.nextSetBit(at + 1)) {
      Step step = steps.get(at);
      if (step.takesAllBelow || step.name.equals("**")) {
        next.set(at);
      } else if (step.name.equals("*")) {
        next.set(at + 1);
      } else if (startsWithName(step.rest, name)) {
        // A name may hold dots itself, and then stands for several steps.
        next.set(at + 1 + (int) name.chars().filter(c -> c == '.').count());
      }
    }
    return skipAnyDepth(next);
  }

  private static boolean startsWithName(String rest, String name) {
    return !name.isEmpty()
        && rest.startsWith(name)
        && (rest.length() == name.length() || rest.charAt(name.length()) == '.');
  }

  /** Any depth includes none. */
  private BitSet skipAnyDepth(BitSet positions) {
    for (int at = positions.nextSetBit(0); at >= 0; at = positions.nextSetBit(at + 1)) {
      if (steps.get(at).name.equals("**")) {
        positions.set(at + 1);
      }
    }
    return positions;
  }
}
