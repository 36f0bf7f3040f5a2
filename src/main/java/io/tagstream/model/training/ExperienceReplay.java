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

  /** The warm-up fades out over about so many items, which bounds its cost. */
  private static final double WARM_UP_ITEMS = 8_000;

  private static final int MIN_ITEMS = 8;
  private static final int MAX_BYTES_PER_ITEM = 32;
  private static final int FIRST_EXAMPLES = 10;

  private static final int REFIT_PASSES = 15;
  private static final int MIN_REFIT_PASSES = 5;

  // These keep a label that comes next from waiting long.
  private static final int MAX_REFIT_STEPS = 2_000;
  private static final int MAX_REFIT_BYTES = 400_000;

  private final Parameters parameters;
  private final WeightUpdater updater;
  private final Reservoir reservoir;
  private final int stepsPerRound;
  private final long warmUp;
  private final long seed;

  ExperienceReplay(Parameters parameters, WeightUpdater updater, Reservoir reservoir) {
    this.parameters = parameters;
    this.updater = updater;
    this.reservoir = reservoir;
    this.stepsPerRound = (int) parameters.settings().integer("replay");
    this.warmUp = parameters.settings().integer("warm-up");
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
    rounds = Math.max(rounds, 1 + warmUpRounds(example, number));
    replay(replaces ? 0 : rounds);
    reservoir.offer(
        example.id(), number, () -> PackedExample.pack(example, parameters.labels()), seed);
    replay(replaces ? rounds : 0);
  }

  /** One pass over a few texts leaves much to learn from them, as most words come only once. */
  private int warmUpRounds(Example example, long number) {
    // The examples that are replayed may be far longer than this one.
    long keptItems = reservoir.meanBytes() / MAX_BYTES_PER_ITEM;
    double items =
        (number + 1.0) * Math.max(example.input().size(), Math.max(keptItems, MIN_ITEMS));
    return example.input().tokens().isEmpty()
        ? 0
        : (int) (warmUp * Math.max(0, 1 - items / WARM_UP_ITEMS) / stepsPerRound);
  }

  /**
   * Learns the kept examples again, as their features have changed. While they are few, and are all
   * that a model with a warm-up has learned, it starts from zero: weights that fit them would leave
   * new features nothing to learn.
   */
  void adaptToNewFeatures() {
    if (reservoir.isEmpty()) {
      return;
    }
    int maxSteps = (int) Math.min(MAX_REFIT_STEPS, MAX_REFIT_BYTES / reservoir.meanBytes());
    int steps = Math.min(REFIT_PASSES * reservoir.size(), maxSteps);
    if (warmUp > 0
        && reservoir.size() == parameters.examples
        && steps >= MIN_REFIT_PASSES * reservoir.size()) {
      parameters.table.clear();
      for (int step = 0; step < steps; step++) {
        updater.relearn(unpack(reservoir.get(step % reservoir.size())));
      }
    } else {
      replay(Math.min(reservoir.size(), maxSteps / MIN_REFIT_PASSES) / stepsPerRound);
    }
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
      updater.relearn(draw());
    }
  }

  private Example unpack(byte[] packed) {
    return PackedExample.unpack(packed, parameters.labels());
  }

  /**
   * The first few examples often have their spans in the same place, such as the end, which would
   * be learned as the rule. So some of their replays are of two examples, one after the other.
   */
  private Example draw() {
    long step = parameters.table.steps();
    Example example = unpack(reservoir.draw(seed, step));
    return warmUp > 0 && parameters.examples <= FIRST_EXAMPLES && step % 2 == 1
        ? Concatenation.orFirst(example, unpack(reservoir.draw(~seed, step)))
        : example;
  }
}
