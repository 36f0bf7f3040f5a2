package io.tagstream.features;

import io.tagstream.data.Hashing;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Templates that read the same cells, each one item further on than the last. They meet the same
 * values, so one {@link GroupKey} for each place in the sequence serves them all: member {@code m}
 * of item {@code i} has the key of place {@code i + m}.
 */
final class TemplateGroup {
  private final FeatureTemplate[] members;

  /** The first member, under a seed that stands for all. */
  private final FeatureTemplate keyed;

  private final int size;
  private final int shift;

  /** The number of the {@link WordAttribute} that is all it reads, or -1. */
  private final int attribute;

  private TemplateGroup(List<FeatureTemplate> members) {
    this.members = members.toArray(FeatureTemplate[]::new);
    FeatureTemplate first = members.get(0);
    long seed =
        members.stream().mapToLong(FeatureTemplate::seed).reduce(Hashing::mix).orElseThrow();
    this.keyed = new FeatureTemplate(first.name(), seed, first.cells(), first.isTransition());
    this.size = members.size();
    this.shift = first.shift();
    this.attribute =
        first.cells().size() == 1 && first.cells().get(0).column() instanceof WordAttribute word
            ? word.ordinal()
            : -1;
  }

  static TemplateGroup of(FeatureTemplate template) {
    return new TemplateGroup(List.of(template));
  }

  /** Groups the templates if asked to. Otherwise each stands alone, in the order given. */
  static List<TemplateGroup> of(List<FeatureTemplate> templates, boolean grouped) {
    if (!grouped) {
      return templates.stream().map(TemplateGroup::of).toList();
    }
    Map<Long, Long> seeds =
        templates.stream()
            .collect(Collectors.groupingBy(FeatureTemplate::seed, Collectors.counting()));
    List<TemplateGroup> groups = new ArrayList<>();
    Map<List<FeatureTemplate.Cell>, List<FeatureTemplate>> byShape = new LinkedHashMap<>();
    for (FeatureTemplate template : templates) {
      // Templates with one seed share their weights, which members of a group do not.
      if (template.isTransition()
          || template.cells().isEmpty()
          || seeds.getOrDefault(template.seed(), 0L) > 1) {
        groups.add(of(template));
      } else {
        byShape
            .computeIfAbsent(template.unshiftedCells(), unused -> new ArrayList<>())
            .add(template);
      }
    }
    byShape.values().forEach(alike -> addRuns(alike, groups));
    return groups;
  }

  private static void addRuns(List<FeatureTemplate> alike, List<TemplateGroup> groups) {
    alike.sort(Comparator.comparingInt(FeatureTemplate::shift));
    int start = 0;
    for (int end = 1; end <= alike.size(); end++) {
      if (end == alike.size()
          || alike.get(end).shift() != alike.get(end - 1).shift() + 1
          || end - start == GroupKey.MAX_MEMBERS) {
        groups.add(new TemplateGroup(alike.subList(start, end)));
        start = end;
      }
    }
  }

  int size() {
    return size;
  }

  FeatureTemplate member(int member) {
    return members[member];
  }

  /** Whether its features depend on the token at one place, and on nothing else. */
  boolean readsOneWord() {
    return attribute >= 0;
  }

  /** For a group that reads one word, the first member's key at a place. */
  long key(long[][] words, int place) {
    long hash = keyed.seed() + words[TokenColumns.PADDING + shift + place][attribute];
    return size == 1 ? hash : GroupKey.first(hash, size);
  }

  /**
   * Writes the first member's key for each place. There are {@code size() - 1} more places than
   * items.
   */
  void hash(TokenColumns columns, long[] keys, int at) {
    int places = columns.size() + size - 1;
    keyed.hash(columns, keys, at, places);
    for (int place = at; size > 1 && place != at + places; place++) {
      keys[place] = GroupKey.first(keys[place], size);
    }
  }
}
