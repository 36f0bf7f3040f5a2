package io.tagstream.features;

import io.tagstream.data.Edge;
import io.tagstream.data.Input;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;

/** Turns inputs into features. Threads may share one while its scales do not change. */
public final class FeatureExtractor {
  private final List<FeatureSet> sets = new ArrayList<>();
  private final List<FeatureExpansion> expansions;

  /**
   * What to extract.
   *
   * @param template CRF++ source that replaces the default features, or empty
   * @param rich whether the default features go beyond the basic window
   * @param lexicons word lists by name, one entry a line
   * @param scaling whether numeric features are scaled
   */
  public record Options(
      String template, boolean rich, SortedMap<String, String> lexicons, boolean scaling) {}

  public FeatureExtractor(Options options, FeatureScales scales) {
    this(options, scales, List.of());
  }

  public FeatureExtractor(
      Options options, FeatureScales scales, List<FeatureExpansion> expansions) {
    this.expansions = expansions;
    sets.add(
        options.template.isEmpty()
            ? new DefaultFeatures(options.rich)
            : new CrfppFeatures(options.template));
    options.lexicons.forEach((name, entries) -> sets.add(new Lexicon(name, entries)));
    sets.add(new ContextFeatures());
    sets.add(new NumericFeatures(scales, options.scaling));
  }

  /** Fills the buffer with the features of an input, and returns it. */
  public Features extract(Input input, Features features) {
    return expand(extractBase(input, features));
  }

  /** The same, with the whole input as one item. */
  public Features extractPooled(Input input, Features features) {
    MeanPooling.merge(extractBase(input, features));
    MeanPooling.normalise(expand(features));
    return features;
  }

  private Features expand(Features features) {
    features.endBase();
    for (int i = 0; i < expansions.size(); i++) {
      expansions.get(i).addTo(features);
    }
    return features;
  }

  private Features extractBase(Input input, Features features) {
    List<Edge> edges = input.edges();
    features.reset(input.size(), edges == null ? null : TypedEdges.of(edges));
    if (input.size() > 0) {
      TokenColumns columns = new TokenColumns(input);
      for (FeatureSet set : sets) {
        set.addTo(features, columns);
      }
    }
    return features;
  }

  /** Refuses a template that cannot be parsed. */
  public static void checkTemplate(String template) {
    new CrfppFeatures(template);
  }
}
