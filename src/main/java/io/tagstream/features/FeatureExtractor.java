package io.tagstream.features;

import io.tagstream.data.Edge;
import io.tagstream.data.Input;
import io.tagstream.rules.Rules;
import io.tagstream.vectors.LearnedVectors;
import io.tagstream.vectors.WordVectors;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;

/**
 * Turns inputs into features. Threads may share one while its scales and learned vectors do not
 * change.
 */
public final class FeatureExtractor {
  private final List<FeatureSet> sets = new ArrayList<>();
  private final List<VectorFeatures> vectors;
  private final List<FeatureExpansion> expansions;

  /**
   * What to extract.
   *
   * @param template CRF++ source that replaces the default features, or empty
   * @param rich whether the default features go beyond the basic window
   * @param lexicons word lists by name, one entry a line
   * @param scaling whether numeric features are scaled
   * @param grouped whether templates that differ only by a shift share their keys
   */
  public record Options(
      String template,
      boolean rich,
      SortedMap<String, String> lexicons,
      boolean scaling,
      boolean grouped) {}

  /**
   * What a model knows of words apart from its examples.
   *
   * @param vectorScale a factor on the length of every vector
   */
  public record PriorKnowledge(
      WordVectors vectors,
      boolean english,
      LearnedVectors learned,
      float vectorScale,
      Rules rules) {}

  public FeatureExtractor(Options options, FeatureScales scales) {
    this(options, scales, List.of());
  }

  public FeatureExtractor(
      Options options, FeatureScales scales, List<FeatureExpansion> expansions) {
    this(
        options,
        scales,
        expansions,
        new PriorKnowledge(WordVectors.NONE, false, new LearnedVectors(), 1, Rules.NONE));
  }

  public FeatureExtractor(
      Options options,
      FeatureScales scales,
      List<FeatureExpansion> expansions,
      PriorKnowledge prior) {
    this.expansions = expansions;
    this.vectors =
        List.of(
            new VectorFeatures(
                prior.english ? VectorFeatures.Source.ENGLISH : VectorFeatures.Source.OWN,
                prior::vectors,
                prior.vectorScale),
            new VectorFeatures(
                VectorFeatures.Source.LEARNED, prior.learned::table, prior.vectorScale));
    sets.add(
        options.template.isEmpty()
            ? new DefaultFeatures(options.rich, options.grouped)
            : new CrfppFeatures(options.template, options.grouped));
    options.lexicons.forEach(
        (name, entries) -> sets.add(new Lexicon(name, entries, options.grouped)));
    if (!prior.rules.isEmpty()) {
      sets.add(new RuleFeatures(prior.rules, options.grouped));
    }
    sets.add(new ContextFeatures());
    sets.add(new NumericFeatures(scales, options.scaling));
  }

  /** Fills the buffer with the features of an input, and returns it. */
  public Features extract(Input input, Features features) {
    TokenColumns columns = new TokenColumns(input);
    expand(extractBase(columns, features));
    vectors.forEach(set -> set.addTo(features, columns));
    return features;
  }

  /** The same, with the whole input as one item. */
  public Features extractPooled(Input input, Features features) {
    TokenColumns columns = new TokenColumns(input);
    MeanPooling.merge(extractBase(columns, features));
    MeanPooling.normalise(expand(features));
    vectors.forEach(set -> set.addPooled(features, columns));
    return features;
  }

  private Features expand(Features features) {
    features.endBase();
    for (int i = 0; i < expansions.size(); i++) {
      expansions.get(i).addTo(features);
    }
    return features;
  }

  private Features extractBase(TokenColumns columns, Features features) {
    Input input = columns.input();
    List<Edge> edges = input.edges();
    features.reset(input.size(), edges == null ? null : TypedEdges.of(edges));
    if (input.size() > 0) {
      for (FeatureSet set : sets) {
        set.addTo(features, columns);
      }
    }
    return features;
  }

  /** Refuses a template that cannot be parsed. */
  public static void checkTemplate(String template) {
    new CrfppFeatures(template, false);
  }
}
