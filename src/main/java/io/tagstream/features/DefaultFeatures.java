package io.tagstream.features;

import static io.tagstream.features.WordView.CASED;
import static io.tagstream.features.WordView.LENGTH;
import static io.tagstream.features.WordView.PREFIX1;
import static io.tagstream.features.WordView.PREFIX2;
import static io.tagstream.features.WordView.PREFIX3;
import static io.tagstream.features.WordView.PREFIX4;
import static io.tagstream.features.WordView.SHAPE;
import static io.tagstream.features.WordView.SUFFIX1;
import static io.tagstream.features.WordView.SUFFIX2;
import static io.tagstream.features.WordView.SUFFIX3;
import static io.tagstream.features.WordView.SUFFIX4;
import static io.tagstream.features.WordView.WORD;

import io.tagstream.data.Hashing;
import io.tagstream.data.Input;
import io.tagstream.data.Text;
import io.tagstream.features.Rule.Cell;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The features used without a template: the textbook window alone, or enriched. */
final class DefaultFeatures implements FeatureSet {
  private static final Column SPACING = Column.Place.SPACING;

  /** In a longer sequence each word would count for next to nothing, and still cost a full row. */
  private static final int MAX_NEARBY = 500;

  private static final long NEARBY = Hashing.of("nearby");
  private static final long CONTAINS = Hashing.of("contains");

  private static final List<Rule> BASIC =
      List.of(
          Rule.of(WORD, -2),
          Rule.of(WORD, -1),
          Rule.of(WORD, 0),
          Rule.of(WORD, 1),
          Rule.of(WORD, 2),
          Rule.of(WORD, -1, 0),
          Rule.of(WORD, 0, 1),
          Rule.of(PREFIX1, 0),
          Rule.of(PREFIX2, 0),
          Rule.of(PREFIX3, 0),
          Rule.of(SUFFIX1, 0),
          Rule.of(SUFFIX2, 0),
          Rule.of(SUFFIX3, 0),
          Rule.of(SHAPE, -1),
          Rule.of(SHAPE, 0),
          Rule.of(SHAPE, 1));

  private static final List<Rule> RICH =
      List.of(
          Rule.of(PREFIX4, 0),
          Rule.of(SUFFIX4, 0),
          Rule.of(CASED, 0),
          Rule.of(LENGTH, 0),
          Rule.of(SHAPE, -1, 0, 1),
          Rule.of(new Cell(SUFFIX2, -1), new Cell(WORD, 0)),
          Rule.of(new Cell(WORD, 0), new Cell(SUFFIX2, 1)));

  private static final List<Rule> RICH_TEXT =
      List.of(
          Rule.of(new Cell(SPACING, 0), new Cell(SHAPE, 0), new Cell(SPACING, 1)),
          Rule.of(new Cell(SpacedWord.KINDS, 0), new Cell(SPACING, 0)),
          Rule.of(new Cell(SpacedWord.KINDS, 0), new Cell(SHAPE, 0)),
          Rule.of(new Cell(SpacedWord.BEFORE, 0), new Cell(SPACING, 0)));

  /** Words tell of the ends through their window; bare numbers need this. */
  private static final List<Rule> PLACE =
      List.of(Rule.of(Column.Place.FROM_START, 0), Rule.of(Column.Place.TO_END, 0));

  private final boolean rich;
  private final Map<Column, List<Rule>> columnRules = new ConcurrentHashMap<>();

  DefaultFeatures(boolean rich) {
    this.rich = rich;
  }

  @Override
  public void addTo(Features features, Sheet sheet) {
    features.add(Rule.BIAS, sheet);
    features.add(Rule.TRANSITION, sheet);
    if (sheet.input().edges() != null) {
      addItemsAlone(features, sheet);
    } else {
      addSequence(features, sheet);
    }
  }

  /** The order of a graph's items means nothing, so none looks at the one before or after it. */
  private void addItemsAlone(Features features, Sheet sheet) {
    Input input = sheet.input();
    if (input.tokens().isEmpty()) {
      return;
    }
    features.add(alone(BASIC), sheet);
    features.add(alone(rich ? RICH : List.of()), sheet);
    for (int column = 1; column <= input.columns().size(); column++) {
      features.add(alone(rulesFor(Column.Given.number(column))), sheet);
    }
    for (int item = 0; item < input.size(); item++) {
      addWordsOfPhrase(features, item, input.tokens().get(item));
    }
  }

  private static List<Rule> alone(List<Rule> rules) {
    return rules.stream()
        .filter(rule -> rule.cells().stream().allMatch(cell -> cell.offset() == 0))
        .toList();
  }

  private void addSequence(Features features, Sheet sheet) {
    Input input = sheet.input();
    if (input.tokens().isEmpty()) {
      features.add(rich ? PLACE : List.of(), sheet);
      return;
    }
    for (int column = 1; column <= input.columns().size(); column++) {
      features.add(columnRules.computeIfAbsent(Column.Given.number(column), this::rulesFor), sheet);
    }
    if (input.size() == 1) {
      addWordsOfPhrase(features, 0, input.tokens().get(0));
      if (input.tokens().get(0).contains(" ")) {
        return;
      }
    }
    features.add(BASIC, sheet);
    if (input.text() != null) {
      features.add(columnRules.computeIfAbsent(SPACING, DefaultFeatures::window), sheet);
      features.add(rich ? RICH_TEXT : List.of(), sheet);
    }
    if (rich) {
      features.add(RICH, sheet);
    }
    if (rich && input.size() <= MAX_NEARBY) {
      addNearbyWords(features, sheet);
    }
  }

  private static List<Rule> window(Column column) {
    return List.of(Rule.of(column, -1), Rule.of(column, 0), Rule.of(column, 1));
  }

  private List<Rule> rulesFor(Column column) {
    List<Rule> rules = new ArrayList<>(window(column));
    if (rich) {
      rules.addAll(
          List.of(
              Rule.of(column, -1, 0),
              Rule.of(column, 0, 1),
              Rule.of(new Cell(column, 0), new Cell(WORD, 0))));
    }
    return rules;
  }

  /** The whole sequence's words, shared by all items, tell what it is about. */
  private static void addNearbyWords(Features features, Sheet sheet) {
    int size = sheet.size();
    float value = Math.min(1, 2f / size);
    for (int i = 0; i < size; i++) {
      int item = i;
      features.add(
          Hashing.mix(NEARBY, sheet.hash(WORD, i)),
          size,
          value,
          () -> "nearby=" + WORD.value(sheet, item));
    }
  }

  /** A lone item, or one in a graph, may be a whole text. */
  private void addWordsOfPhrase(Features features, int item, String phrase) {
    List<String> words = Text.tokenise(WordView.lower(phrase)).tokens();
    for (int i = 0; i < words.size(); i++) {
      addContained(features, item, words.get(i));
      if (rich && i > 0) {
        addContained(features, item, words.get(i - 1) + " " + words.get(i));
      }
    }
  }

  private static void addContained(Features features, int item, String words) {
    features.add(Hashing.mix(CONTAINS, Hashing.of(words)), item, 1, () -> "contains=" + words);
  }
}
