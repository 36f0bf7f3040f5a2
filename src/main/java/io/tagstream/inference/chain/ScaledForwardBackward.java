package io.tagstream.inference.chain;

import io.tagstream.math.Exponentials;
import io.tagstream.math.VectorMath;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Forward-backward on exponentiated scores, rescaled at every item (Rabiner, 1989).
 *
 * <pre>
 * alpha[i] = (alpha[i-1] T) * potential[i] / norm[i]      sums to 1
 * ahead[i] = potential[i] * beta[i] / norm[i]
 * beta[i-1] = T ahead[i]
 * </pre>
 */
final class ScaledForwardBackward extends ChainPosterior {
  /**
   * What underflows going forward is below e^-60, about 1e-26. It cannot matter unless the rest of
   * the sequence magnifies it by more than this.
   */
  private static final float MAX_MAGNIFICATION = 1e19f;

  private final float[] alpha;
  private final float[] ahead;
  private final float[] norms;
  private double shifts;

  private ScaledForwardBackward(Chain chain) {
    super(chain);
    alpha = chain.scratch.floats(chain.size * chain.stride);
    ahead = chain.scratch.floats(chain.size * chain.stride);
    norms = chain.scratch.floats(chain.size);
  }

  /** Null if the scores span too wide a range for floats. */
  static @Nullable ScaledForwardBackward of(Chain chain) {
    ScaledForwardBackward posterior = new ScaledForwardBackward(chain);
    return posterior.forward() && posterior.backward() ? posterior : null;
  }

  private boolean forward() {
    int labels = chain.labels;
    for (int item = 0, at = 0; item < chain.size; item++, at += chain.stride) {
      float shift = VectorMath.max(chain.nodes, at, labels);
      VectorMath.exp(ahead, at, chain.nodes, at, shift, labels);
      shifts += shift;
      if (item == 0) {
        System.arraycopy(ahead, 0, alpha, 0, chain.stride);
      } else {
        Exponentials step = chain.transitions.into(item).exponentials();
        shifts += step.shift();
        VectorMath.sumProduct(alpha, at, alpha, at - chain.stride, step.forward(), labels);
        VectorMath.multiply(alpha, at, ahead, at, labels);
      }
      norms[item] = VectorMath.sum(alpha, at, labels);
      if (!(norms[item] * MAX_MAGNIFICATION > 1)) {
        return false;
      }
      VectorMath.scale(alpha, at, 1 / norms[item], labels);
    }
    return true;
  }

  /** Each row of {@code marginals} holds beta until it is multiplied by alpha. */
  private boolean backward() {
    int labels = chain.labels;
    int at = (chain.size - 1) * chain.stride;
    Arrays.fill(marginals, at, at + chain.stride, 1f);
    for (int item = chain.size - 1; item >= 0; item--, at -= chain.stride) {
      if (!(VectorMath.max(marginals, at, labels) < MAX_MAGNIFICATION * norms[item])) {
        return false;
      }
      VectorMath.multiply(ahead, at, marginals, at, labels);
      VectorMath.scale(ahead, at, 1 / norms[item], labels);
      VectorMath.multiply(marginals, at, alpha, at, labels);
      if (item > 0) {
        float[] backward = chain.transitions.into(item).exponentials().backward();
        VectorMath.sumProduct(marginals, at - chain.stride, ahead, at, backward, labels);
      }
    }
    return true;
  }

  @Override
  public double logPartition() {
    double sum = shifts;
    double product = 1;
    for (int item = 0; item < chain.size; item++) {
      product *= norms[item];
      if (product < 1e-200 || product > 1e200) {
        sum += StrictMath.log(product);
        product = 1;
      }
    }
    return sum + StrictMath.log(product);
  }

  @Override
  public double probability(int item, int previous, int label) {
    int stride = chain.stride;
    float step = chain.transitions.into(item).exponentials().forward()[previous * stride + label];
    return (double) alpha[(item - 1) * stride + previous] * step * ahead[item * stride + label];
  }
}
