package io.tagstream.cli;

import io.tagstream.data.ModelName;
import io.tagstream.data.Refusal;
import io.tagstream.model.training.ModelFile;
import io.tagstream.service.client.Connection;
import io.tagstream.service.client.KafkaPredictionClient;
import io.tagstream.service.client.PredictionClient;
import io.tagstream.service.config.Config;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose a model: a live one by its name, or a model file. */
final class ModelOptions {
  @Option(
      names = "--model",
      paramLabel = "NAME",
      description = "A model of the running service (default).")
  private @Nullable String name;

  @Option(names = "--model-file", paramLabel = "FILE", description = "A model file, used offline.")
  private @Nullable Path file;

  /** Null unless one was given. */
  @Nullable String name() {
    return name == null ? null : checkedName(name);
  }

  @Nullable Path file() {
    if (name != null && file != null) {
      throw new UsageException("give --model or --model-file, not both");
    }
    return file;
  }

  PredictionClient predictionClient(Config config, boolean evaluates) throws IOException {
    Path chosen = file();
    return chosen == null
        ? new KafkaPredictionClient(new Connection(config), evaluates)
        : PredictionClient.offline(ModelFile.load(chosen).predictor());
  }

  static String checkedName(@Nullable String name) {
    try {
      return ModelName.of(name);
    } catch (Refusal refusal) {
      throw new UsageException(refusal.reason());
    }
  }
}
