package io.tagstream.cli;

import io.tagstream.model.settings.Algorithm;
import java.util.Iterator;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The commonest settings of a model. */
final class LearnerOptions implements SettingOptions.Shorthands {
  @Option(
      names = "--learner",
      paramLabel = "NAME",
      completionCandidates = Names.class,
      description = "One of ${COMPLETION-CANDIDATES}; the first is the default.")
  private @Nullable String learner;

  @Option(
      names = "--template",
      paramLabel = "FILE",
      description = "A CRF++ template, in place of the default features.")
  private @Nullable String template;

  @Override
  public void forEach(BiConsumer<String, @Nullable String> setting) {
    setting.accept("learner", learner);
    setting.accept("template", template);
  }

  /** The learners' names. */
  static final class Names implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return Algorithm.titles().iterator();
    }
  }
}
