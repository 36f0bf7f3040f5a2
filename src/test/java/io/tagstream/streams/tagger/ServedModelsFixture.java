package io.tagstream.streams.tagger;

import io.tagstream.model.serving.Replica;

/** Lets the tests of other applications set what is served, without a weights topic. */
public final class ServedModelsFixture {
  private ServedModelsFixture() {}

  public static void serve(ServedModels models, String name, Replica replica) {
    models.put(name, replica);
  }

  /** Makes a model exist without a version to serve. */
  public static void addUnavailable(ServedModels models, String name) {
    models.markExists(name);
  }
}
