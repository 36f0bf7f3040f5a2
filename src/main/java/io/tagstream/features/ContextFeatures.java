package io.tagstream.features;

import io.tagstream.data.Hashing;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What holds for the whole sequence: shared by all items, and paired with each word. */
final class ContextFeatures implements FeatureSet {
  @Override
  public void addTo(Features features, TokenColumns columns) {
    if (columns.input().context().isEmpty()) {
      return;
    }
    for (Map.Entry<String, String> entry : new TreeMap<>(columns.input().context()).entrySet()) {
      String name = "context." + entry.getKey() + "=" + entry.getValue();
      long key = Hashing.mix(Hashing.of("context." + entry.getKey()), Hashing.of(entry.getValue()));
      features.add(key, columns.size(), 1, () -> name);
      if (!columns.input().tokens().isEmpty()) {
        features.add(
            TemplateGroup.of(
                new FeatureTemplate(
                    name + "/word[0]",
                    key,
                    List.of(new FeatureTemplate.Cell(WordAttribute.WORD, 0)),
                    false)),
            columns);
      }
    }
  }
}
