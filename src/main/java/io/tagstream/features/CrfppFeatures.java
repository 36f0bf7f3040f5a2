package io.tagstream.features;

import io.tagstream.data.Hashing;
import io.tagstream.data.Input;
import io.tagstream.data.Refusal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A CRF++ template: {@code U} lines give features of a label, {@code B} lines of a pair. */
final class CrfppFeatures implements FeatureSet {
  private static final Pattern MACRO =
      Pattern.compile("%x\\[\\s*([-+]?\\d{1,4})\\s*,\\s*(\\d{1,3})\\s*]", Pattern.CASE_INSENSITIVE);

  private final List<TemplateGroup> groups;
  private int lastColumn = -1;

  CrfppFeatures(String source, boolean grouped) {
    List<FeatureTemplate> templates = new ArrayList<>();
    List<String> lines = source.lines().map(String::strip).toList();
    Set<String> seen = new HashSet<>();
    for (int i = 0; i < lines.size(); i++) {
      if (!lines.get(i).isEmpty() && !lines.get(i).startsWith("#") && seen.add(lines.get(i))) {
        try {
          templates.add(parse(lines.get(i)));
        } catch (Refusal refusal) {
          throw refusal.at("template line " + (i + 1));
        }
      }
    }
    if (templates.isEmpty()) {
      throw new Refusal("the template has no U or B line");
    }
    groups = TemplateGroup.of(templates, grouped);
  }

  private FeatureTemplate parse(String line) {
    char kind = Character.toUpperCase(line.charAt(0));
    if (kind != 'U' && kind != 'B') {
      throw new Refusal(Refusal.quote(line) + " starts with none of U, B and #");
    }
    List<FeatureTemplate.Cell> cells = new ArrayList<>();
    Matcher macro = MACRO.matcher(line);
    while (macro.find()) {
      int column = Integer.parseInt(macro.group(2));
      lastColumn = Math.max(lastColumn, column);
      cells.add(
          new FeatureTemplate.Cell(Column.Given.number(column), Integer.parseInt(macro.group(1))));
    }
    // CRF++ keys a feature by its expanded text, so lines that differ only in their macros share.
    String frame = kind + macro.replaceAll("\0").substring(1);
    if (frame.contains("%")) {
      throw new Refusal(
          Refusal.quote(line) + " has a macro that is not of the form %x[row,column]");
    }
    return new FeatureTemplate(line, Hashing.of(frame), List.copyOf(cells), kind == 'B');
  }

  @Override
  public void addTo(Features features, TokenColumns columns) {
    Input input = columns.input();
    int given = input.tokens().isEmpty() ? 0 : 1 + input.columns().size();
    if (lastColumn >= given) {
      throw new Refusal(
          "the model's template reads column "
              + lastColumn
              + ", but the input has "
              + (given == 0
                  ? "no tokens"
                  : "no column after " + (given - 1) + " (column 0 is the tokens)"));
    }
    features.add(groups, columns);
  }
}
