package io.tagstream.cli;

import static java.util.Objects.requireNonNullElse;

import io.tagstream.data.Example;
import io.tagstream.data.Refusal;
import io.tagstream.io.AtomicFile;
import io.tagstream.io.corpus.Corpus;
import io.tagstream.io.corpus.Entry;
import io.tagstream.model.BatchCrf;
import io.tagstream.model.Model;
import io.tagstream.model.ModelFile;
import io.tagstream.model.ModelSettings;
import io.tagstream.service.Attempt;
import io.tagstream.service.Batches;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Trains a model offline, exactly as the service would.")
final class TrainCommand implements Action {
  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      description = "A labelled corpus, gzipped or not; - is standard input.")
  private List<String> files;

  @Option(
      names = "--out",
      required = true,
      paramLabel = "MODEL",
      description = "The model file to write.")
  private Path out;

  @Option(names = "--from", paramLabel = "MODEL", description = "A model file to go on from.")
  private @Nullable Path from;

  @Option(
      names = "--epochs",
      paramLabel = "N",
      description = "Passes over the files (1), or iterations of lbfgs (100).")
  private @Nullable Integer epochs;

  @Option(
      names = "--solver",
      paramLabel = "online|lbfgs",
      description = "lbfgs fits a CRF in batch.")
  private String solver = "online";

  @Option(
      names = "--model",
      paramLabel = "NAME",
      description = "Use this model's settings from the YAML file.")
  private @Nullable String name;

  @Mixin private LearnerOptions learner;
  @Mixin private FileOptions reader;
  @Mixin private SettingOptions settings;

  /** For later passes: the last example of each id, and by its number each that has none. */
  private final Map<Object, Example> kept = new LinkedHashMap<>();

  private long learned;
  private long refused;
  private boolean forgot;

  @Override
  public void run(Terminal terminal) throws IOException {
    boolean batch = solver.equalsIgnoreCase("lbfgs");
    if (!batch && !solver.equalsIgnoreCase("online")) {
      throw new WrongUsage("--solver must be online or lbfgs, not " + Refusal.quote(solver));
    }
    int passes = requireNonNullElse(epochs, batch ? 100 : 1);
    if (passes < 1) {
      throw new WrongUsage("--epochs must be at least 1");
    }
    Map<String, String> given = settings.config(learner).given(ModelChoice.checked(name));
    FileOptions.requireAll(files);
    AtomicFile.checkPlace(out);
    Model model =
        from == null ? new Model(ModelSettings.of(given)) : ModelFile.load(from).configured(given);
    if (batch) {
      BatchCrf.checkLearner(model.settings());
    }
    for (String file : files) {
      reader.read(
          file, true, terminal, corpus -> learn(corpus, model, batch || passes > 1, terminal));
    }
    if (learned == 0 && !(forgot && from != null)) {
      throw new Refusal("no example was learned, so " + out + " is not written");
    }
    if (batch) {
      BatchCrf.fit(
          model,
          List.copyOf(kept.values()),
          passes,
          done -> terminal.progress("iteration", done, (double) done / passes));
    }
    for (int epoch = 2; !batch && epoch <= passes; epoch++) {
      terminal.progress("epoch", epoch, (epoch - 1.0) / passes);
      model.revise(List.copyOf(kept.values()));
    }
    AtomicFile.write(out, stream -> ModelFile.write(model, stream));
    terminal.print(learned + " learned, " + refused + " refused; wrote %s", out);
  }

  private void learn(Corpus corpus, Model model, boolean keep, Terminal terminal)
      throws IOException {
    corpus.includeForgetting();
    Batches.run(
        corpus,
        entries -> Attempt.each(entries, Entry::example),
        (entries, examples) -> {
          for (int i = 0; i < entries.size(); i++) {
            String forgotten = entries.get(i).forgottenId();
            if (forgotten != null) {
              model.forget(forgotten);
              kept.remove(forgotten);
              forgot = true;
              continue;
            }
            try {
              Example example = examples.get(i).get();
              model.learn(example);
              learned++;
              if (keep) {
                kept.put(example.id() == null ? learned : example.id(), example);
              }
            } catch (Refusal refusal) {
              refused++;
              terminal.fail(refusal.at(corpus.place(entries.get(i))));
            }
          }
          terminal.progress("learning", learned, corpus.progress());
        });
  }
}
