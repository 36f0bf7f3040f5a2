package io.tagstream.rules;

import io.tagstream.data.Chunk;
import io.tagstream.data.Example;
import io.tagstream.data.Hashing;
import io.tagstream.data.Input;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/**
 * How examples have treated each hint. A hint no longer answers for a text that an example has
 * labelled otherwise. It no longer answers at all once that has happened to several texts, and to
 * more than a tenth of its matches. The model then decides, and still has the match as a feature.
 */
public final class HintCounts {
  private static final int MIN_CONTRADICTED = 5;
  private static final int MATCHES_PER_CONTRADICTION = 10;
  private static final int MAX_CONTRADICTED = 1_000;

  private static final class Counts {
    long matches;
    final SortedSet<Long> contradicted = new TreeSet<>();

    boolean isOverruled() {
      return contradicted.size() >= MAX_CONTRADICTED
          || (contradicted.size() >= MIN_CONTRADICTED
              && (long) contradicted.size() * MATCHES_PER_CONTRADICTION > matches);
    }
  }

  private final SortedMap<Long, Counts> byRule = new TreeMap<>();

  /** Of all that {@link Rules#findAll} gives, the matches that are part of the answer. */
  public List<RuleMatch> answers(List<RuleMatch> found, Input input) {
    return Rules.withoutOverlaps(found.stream().filter(match -> holds(match, input)).toList());
  }

  private boolean holds(RuleMatch match, Input input) {
    Counts counts = match.rule().hint() ? byRule.get(match.rule().id()) : null;
    return counts == null
        || !(counts.isOverruled() || counts.contradicted.contains(hash(match, input)));
  }

  private static long hash(RuleMatch match, Input input) {
    return Hashing.of(
        String.join("", input.tokens().subList(match.chunk().start(), match.chunk().end()))
            .toLowerCase(Locale.ROOT));
  }

  /** Compares what hints would answer for an example with its labels. */
  public void observe(List<RuleMatch> matches, Example example) {
    if (matches.isEmpty()) {
      return;
    }
    List<RuleMatch> judged =
        answers(matches, example.input()).stream()
            .filter(match -> match.rule().hint() && example.judges(match.chunk()))
            .toList();
    if (judged.isEmpty()) {
      return;
    }
    Set<Chunk> gold = new HashSet<>(example.spans());
    for (RuleMatch match : judged) {
      Counts counts = byRule.computeIfAbsent(match.rule().id(), unused -> new Counts());
      if (!counts.isOverruled()) {
        counts.matches++;
        if (!gold.contains(match.chunk())) {
          counts.contradicted.add(hash(match, example.input()));
        }
      }
    }
  }

  /** Forgets the hints that are not among these rules. */
  public void retain(Rules rules) {
    byRule
        .keySet()
        .retainAll(
            rules.list().stream().filter(Rule::hint).map(Rule::id).collect(Collectors.toSet()));
  }

  public void write(Encoder out) throws IOException {
    out.writeInt(byRule.size());
    for (Map.Entry<Long, Counts> rule : byRule.entrySet()) {
      out.writeLong(rule.getKey());
      out.writeLong(rule.getValue().matches);
      out.writeInt(rule.getValue().contradicted.size());
      for (long text : rule.getValue().contradicted) {
        out.writeLong(text);
      }
    }
  }

  public static HintCounts read(Decoder in) throws IOException {
    HintCounts read = new HintCounts();
    for (int rules = in.readInt(); rules > 0; rules--) {
      Counts counts = new Counts();
      read.byRule.put(in.readLong(), counts);
      counts.matches = in.readLong();
      for (int texts = in.readInt(); texts > 0; texts--) {
        counts.contradicted.add(in.readLong());
      }
    }
    return read;
  }
}
