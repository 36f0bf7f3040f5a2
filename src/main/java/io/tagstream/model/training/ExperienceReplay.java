package io.tagstream.model.training;

import io.tagstream.data.Example;
import io.tagstream.data.Hashing;
import io.tagstream.io.PackedExample;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.BiPredicate;

/** Follows each new example with steps on earlier ones, drawn from a {@link Reservoir}. */
final class ExperienceReplay {
  /** Corrections are few and hard, so a model that learns mostly from them needs more steps. */
  private static final int ROUNDS_AFTER_CORRECTION = 8;

  private final Parameters parameters;
  private final WeightUpdater updater;
  private final Reservoir reservoir;
  private final int stepsPerRound;
  private final long seed;

  ExperienceReplay(Parameters parameters, WeightUpdater updater, Reservoir reservoir) {
    this.parameters = parameters;
    this.updater = updater;
    this.reservoir = reservoir;
    this.stepsPerRound = (int) parameters.settings().integer("replay");
    this.seed = parameters.settings().integer("seed");
  }

  boolean isEnabled() {
    return stepsPerRound > 0;
  }

  /** Offers the reservoir an example that has just been learned, and replays. */
  void afterLearning(Example example, long number) {
    if (!isEnabled()) {
      return;
    }
    // An example that is being replaced must not be replayed once more.
    boolean replaces = reservoir.has(example.id());
    int rounds = example.correction() ? ROUNDS_AFTER_CORRECTION : 1;
    replay(replaces ? 0 : rounds);
    reservoir.offer(
        example.id(), number, () -> PackedExample.pack(example, parameters.labels()), seed);
    replay(replaces ? rounds : 0);
  }

  /** Another pass over examples that were learned before, in a seeded order, with replay. */
  void epoch(List<Example> examples) {
    List<Example> shuffled = new ArrayList<>(examples);
    Collections.shuffle(shuffled, new Random(Hashing.mix(seed, parameters.examples)));
    for (Example example : shuffled) {
      parameters.examples++;
      updater.relearn(example);
      replay(1);
    }
  }

  /** The test is given each example, and its number among all that the model has learned. */
  void removeIf(BiPredicate<Example, Long> unwanted) {
    reservoir.removeIf((packed, number) -> unwanted.test(unpack(packed), number));
  }

  private void replay(int rounds) {
    for (int i = 0; i < rounds * stepsPerRound && !reservoir.isEmpty(); i++) {
      updater.relearn(unpack(reservoir.draw(seed, parameters.table.steps())));
    }
  }

  private Example unpack(byte[] packed) {
    return PackedExample.unpack(packed, parameters.labels());
  }
}
