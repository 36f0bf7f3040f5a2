package io.tagstream.model.settings;

import io.tagstream.data.Refusal;
import io.tagstream.learning.Learner;
import io.tagstream.learning.online.Crf;
import io.tagstream.learning.online.DirectLoss;
import io.tagstream.learning.online.Hmm;
import io.tagstream.learning.online.Memm;
import io.tagstream.learning.online.PassiveAggressive;
import io.tagstream.learning.online.PerLabelCrf;
import io.tagstream.learning.online.Perceptron;
import io.tagstream.learning.online.SlackSubgradient;
import io.tagstream.learning.online.Subgradient;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;

/** The learners by name. A new one needs a class and a line here, and nothing else. */
public enum Algorithm {
  CRF(
      (margin, step) -> new Crf(margin),
      Map.of("step", "0.35", "margin", "3", "replay", "1"),
      Map.of()),
  PERCEPTRON(
      (margin, step) -> new Perceptron(),
      Map.of("optimiser", "plain", "step", "1", "horizon", "2000"),
      Map.of("margin", "0")),
  SUBGRADIENT((margin, step) -> new Subgradient(margin), Map.of("horizon", "500"), Map.of()),
  PASSIVE_AGGRESSIVE(
      PassiveAggressive::new,
      Map.of("step", "1", "horizon", "2000"),
      Map.of("optimiser", "plain", "l1", "0", "l2", "0")),
  DIRECT_LOSS(
      (margin, step) -> new DirectLoss(margin),
      Map.of("margin", "10", "horizon", "2000"),
      Map.of()),
  MEMM((margin, step) -> new Memm(), Map.of("step", "0.4"), Map.of("margin", "0", "hidden", "1")),
  HMM(
      (margin, step) -> new Hmm(),
      Map.of("features", "basic"),
      Map.of(
          "optimiser",
          "plain",
          "step",
          "1",
          "margin",
          "0",
          "averaging",
          "none",
          "l1",
          "0",
          "l2",
          "0",
          "scaling",
          "none",
          "hidden",
          "1",
          "kernel",
          "none",
          "induction",
          "0"));

  private final BiFunction<Float, Float, Learner> factory;
  private final Map<String, String> defaults;
  private final Map<String, String> fixed;

  Algorithm(
      BiFunction<Float, Float, Learner> factory,
      Map<String, String> defaults,
      Map<String, String> fixed) {
    this.factory = factory;
    this.defaults = defaults;
    this.fixed = fixed;
  }

  /** The value of the setting {@code learner}. */
  public String title() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public static List<String> titles() {
    return Arrays.stream(values()).map(Algorithm::title).toList();
  }

  public static Algorithm titled(String title) {
    return values()[titles().indexOf(title)];
  }

  public Learner create(float margin, float step) {
    return factory.apply(margin, step);
  }

  /** The same under a named loss, which is refused if it is another learner's. */
  public Learner create(float margin, float step, String loss) {
    return switch (loss) {
      case "slack" -> only(SUBGRADIENT, loss, new SlackSubgradient(margin));
      case "per-label" -> only(CRF, loss, new PerLabelCrf(margin));
      default -> create(margin, step);
    };
  }

  private Learner only(Algorithm owner, String loss, Learner learner) {
    if (this != owner) {
      throw new Refusal(
          "loss=" + loss + " is for the " + owner.title() + " learner, not " + title());
    }
    return learner;
  }

  /** Whether it would never move off its first weights without a margin. */
  public boolean needsMargin(String loss) {
    return this == PASSIVE_AGGRESSIVE || this == DIRECT_LOSS || loss.equals("slack");
  }

  /** Settings whose default differs for this learner. */
  public Map<String, String> defaults() {
    return defaults;
  }

  /** Settings that make sense with one value only. */
  public Map<String, String> fixed() {
    return fixed;
  }
}
