package io.tagstream.streams.learner;

import static io.tagstream.streams.Samples.json;
import static io.tagstream.streams.learner.LearnerAndTagger.last;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.model.settings.ModelSettings;
import io.tagstream.model.training.Model;
import io.tagstream.streams.Samples;
import io.tagstream.streams.common.Commands;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** For tests of kept examples. */
abstract class ExampleStoreCase extends LearnerAndTaggerCase {
  StoreClient store() {
    return StoreClient.of(apps);
  }

  /** The same records with one more field. */
  static List<String> with(String field, String value, List<String> records) {
    return records.stream()
        .map(record -> json("{'%s':'%s',", field, value) + record.substring(1))
        .toList();
  }

  @SafeVarargs
  static List<String> concat(List<String>... lists) {
    List<String> all = new ArrayList<>();
    for (List<String> list : lists) {
      all.addAll(list);
    }
    return all;
  }

  static Model offlineWith(Map<String, String> settings, List<String> examples) {
    return Samples.learn(new Model(ModelSettings.of(settings)), examples);
  }

  void assertKeeps(String model, List<String> examples) {
    assertThat(store().hashes(model, false)).isEqualTo(StoreClient.hashes(examples));
  }

  long version() {
    return apps.served(DEFAULT).getVersion();
  }

  void rollBack(long version) {
    assertThat(last(store().running().apply(Commands.rollback(DEFAULT, version))).getError())
        .isNull();
  }

  /** Lets copies reach a challenger, and both models publish. */
  void settle() {
    for (int round = 0; round < 5; round++) {
      apps.sync();
    }
  }
}
