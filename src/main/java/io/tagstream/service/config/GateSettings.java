package io.tagstream.service.config;

import io.tagstream.data.Example;
import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import io.tagstream.io.corpus.Corpus;
import io.tagstream.io.corpus.common.CorpusOptions;
import io.tagstream.io.corpus.common.Entry;
import io.tagstream.model.settings.Setting;
import io.tagstream.model.training.ValidationGate;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the quality gates that a configuration names. */
final class GateSettings {
  static final String FILE = "gate";
  static final Setting MARGIN = Setting.number("gate-margin", "0.02", "0", "1");

  private GateSettings() {}

  static boolean isSetting(String name) {
    return name.equals(FILE) || name.equals(MARGIN.name());
  }

  /** Each model's gate, if it has one. */
  static Function<String, @Nullable ValidationGate> read(
      Map<String, String> common, Map<String, Map<String, String>> byModel) throws IOException {
    ValidationGate usual = read(common);
    Map<String, @Nullable ValidationGate> named = new HashMap<>();
    for (Map.Entry<String, Map<String, String>> model : byModel.entrySet()) {
      Map<String, String> settings = new HashMap<>(common);
      settings.putAll(model.getValue());
      named.put(model.getKey(), read(settings));
    }
    return model -> named.getOrDefault(model, usual);
  }

  private static @Nullable ValidationGate read(Map<String, String> settings) throws IOException {
    String file = settings.getOrDefault(FILE, "");
    if (file.isEmpty()) {
      return null;
    }
    List<Example> trusted = new ArrayList<>();
    long items = 0;
    try (Corpus corpus = Corpus.open(file, CorpusOptions.AUTOMATIC, true)) {
      for (Entry entry = corpus.next(); entry != null; entry = corpus.next()) {
        try {
          Example example = entry.example();
          items += example.input().size();
          Limits.check(items, ValidationGate.MAX_ITEMS, "items in a gate's examples");
          trusted.add(example);
        } catch (Refusal refusal) {
          throw refusal.at(corpus.place(entry));
        }
      }
    }
    if (items == 0) {
      throw new Refusal(file + ": the gate needs at least one example");
    }
    return new ValidationGate(
        trusted, Double.parseDouble(settings.getOrDefault(MARGIN.name(), MARGIN.defaultValue())));
  }
}
