package io.tagstream.features;

import static io.tagstream.features.WordAttribute.CASED;
import static io.tagstream.features.WordAttribute.LENGTH;
import static io.tagstream.features.WordAttribute.PREFIX1;
import static io.tagstream.features.WordAttribute.PREFIX2;
import static io.tagstream.features.WordAttribute.PREFIX3;
import static io.tagstream.features.WordAttribute.PREFIX4;
import static io.tagstream.features.WordAttribute.SHAPE;
import static io.tagstream.features.WordAttribute.SUFFIX1;
import static io.tagstream.features.WordAttribute.SUFFIX2;
import static io.tagstream.features.WordAttribute.SUFFIX3;
import static io.tagstream.features.WordAttribute.SUFFIX4;
import static io.tagstream.features.WordAttribute.WORD;

import io.tagstream.data.Hashing;
import io.tagstream.data.Input;
import io.tagstream.data.Text;
import io.tagstream.features.FeatureTemplate.Cell;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The features used without a CRF++ template: a basic window of words, or the rich set. */
final class DefaultFeatures implements FeatureSet {
  private static final Column SPACING = Column.Position.SPACING;

  /** In a longer sequence each word's value would be negligible, and still cost a full row. */
  private static final int MAX_NEARBY = 500;

  private static final long NEARBY = Hashing.of("nearby");
  private static final long CONTAINS = Hashing.of("contains");

  private static final List<FeatureTemplate> BASIC =
      List.of(
          FeatureTemplate.of(WORD, -2),
          FeatureTemplate.of(WORD, -1),
          FeatureTemplate.of(WORD, 0),
          FeatureTemplate.of(WORD, 1),
          FeatureTemplate.of(WORD, 2),
          FeatureTemplate.of(WORD, -1, 0),
          FeatureTemplate.of(WORD, 0, 1),
          FeatureTemplate.of(PREFIX1, 0),
          FeatureTemplate.of(PREFIX2, 0),
          FeatureTemplate.of(PREFIX3, 0),
          FeatureTemplate.of(SUFFIX1, 0),
          FeatureTemplate.of(SUFFIX2, 0),
          FeatureTemplate.of(SUFFIX3, 0),
          FeatureTemplate.of(SHAPE, -1),
          FeatureTemplate.of(SHAPE, 0),
          FeatureTemplate.of(SHAPE, 1));

  private static final List<FeatureTemplate> RICH =
      List.of(
          FeatureTemplate.of(PREFIX4, 0),
          FeatureTemplate.of(SUFFIX4, 0),
          FeatureTemplate.of(CASED, 0),
          FeatureTemplate.of(LENGTH, 0),
          FeatureTemplate.of(SHAPE, -1, 0, 1),
          FeatureTemplate.of(new Cell(SUFFIX2, -1), new Cell(WORD, 0)),
          FeatureTemplate.of(new Cell(WORD, 0), new Cell(SUFFIX2, 1)));

  private static final List<FeatureTemplate> RICH_TEXT =
      List.of(
          FeatureTemplate.of(new Cell(SPACING, 0), new Cell(SHAPE, 0), new Cell(SPACING, 1)),
          FeatureTemplate.of(new Cell(SpacedWord.KINDS, 0), new Cell(SPACING, 0)),
          FeatureTemplate.of(new Cell(SpacedWord.KINDS, 0), new Cell(SHAPE, 0)),
          FeatureTemplate.of(new Cell(SpacedWord.BEFORE, 0), new Cell(SPACING, 0)));

  /**
   * Position in the sequence, for items without tokens. A window of words already shows the ends.
   */
  private static final List<FeatureTemplate> POSITION =
      List.of(
          FeatureTemplate.of(Column.Position.FROM_START, 0),
          FeatureTemplate.of(Column.Position.TO_END, 0));

  private final boolean rich;
  private final Map<Column, List<FeatureTemplate>> columnTemplates = new ConcurrentHashMap<>();

  DefaultFeatures(boolean rich) {
    this.rich = rich;
  }

  @Override
  public void addTo(Features features, TokenColumns columns) {
    features.add(FeatureTemplate.BIAS, columns);
    features.add(FeatureTemplate.TRANSITION, columns);
    if (columns.input().edges() != null) {
      addGraphItems(features, columns);
    } else {
      addSequence(features, columns);
    }
  }

  /** The order of a graph's items means nothing, so none looks at the one before or after it. */
  private void addGraphItems(Features features, TokenColumns columns) {
    Input input = columns.input();
    if (input.tokens().isEmpty()) {
      return;
    }
    features.add(withoutNeighbours(BASIC), columns);
    features.add(withoutNeighbours(rich ? RICH : List.of()), columns);
    for (int column = 1; column <= input.columns().size(); column++) {
      features.add(withoutNeighbours(templatesFor(Column.Given.number(column))), columns);
    }
    for (int item = 0; item < input.size(); item++) {
      addWordsOfPhrase(features, item, input.tokens().get(item));
    }
  }

  private static List<FeatureTemplate> withoutNeighbours(List<FeatureTemplate> templates) {
    return templates.stream()
        .filter(template -> template.cells().stream().allMatch(cell -> cell.offset() == 0))
        .toList();
  }

  private void addSequence(Features features, TokenColumns columns) {
    Input input = columns.input();
    if (input.tokens().isEmpty()) {
      features.add(rich ? POSITION : List.of(), columns);
      return;
    }
    for (int column = 1; column <= input.columns().size(); column++) {
      features.add(
          columnTemplates.computeIfAbsent(Column.Given.number(column), this::templatesFor),
          columns);
    }
    if (input.size() == 1) {
      addWordsOfPhrase(features, 0, input.tokens().get(0));
      if (input.tokens().get(0).contains(" ")) {
        return;
      }
    }
    features.add(BASIC, columns);
    if (input.text() != null) {
      features.add(columnTemplates.computeIfAbsent(SPACING, DefaultFeatures::window), columns);
      features.add(rich ? RICH_TEXT : List.of(), columns);
    }
    if (rich) {
      features.add(RICH, columns);
    }
    if (rich && input.size() <= MAX_NEARBY) {
      addNearbyWords(features, columns);
    }
  }

  private static List<FeatureTemplate> window(Column column) {
    return List.of(
        FeatureTemplate.of(column, -1),
        FeatureTemplate.of(column, 0),
        FeatureTemplate.of(column, 1));
  }

  private List<FeatureTemplate> templatesFor(Column column) {
    List<FeatureTemplate> templates = new ArrayList<>(window(column));
    if (rich) {
      templates.addAll(
          List.of(
              FeatureTemplate.of(column, -1, 0),
              FeatureTemplate.of(column, 0, 1),
              FeatureTemplate.of(new Cell(column, 0), new Cell(WORD, 0))));
    }
    return templates;
  }

  /** A bag of the whole sequence's words, shared by all items. */
  private static void addNearbyWords(Features features, TokenColumns columns) {
    int size = columns.size();
    float value = Math.min(1, 2f / size);
    for (int i = 0; i < size; i++) {
      int item = i;
      features.add(
          Hashing.mix(NEARBY, columns.hash(WORD, i)),
          size,
          value,
          () -> "nearby=" + WORD.value(columns, item));
    }
  }

  /** A lone item, or one in a graph, may be a whole text. */
  private void addWordsOfPhrase(Features features, int item, String phrase) {
    List<String> words = Text.tokenise(WordAttribute.lower(phrase)).tokens();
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
