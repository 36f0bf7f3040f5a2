package io.tagstream.model.training;

import io.tagstream.features.Features;
import io.tagstream.inference.Labellings;
import io.tagstream.learning.Target;
import io.tagstream.model.Workspace;

/** Fits the model's temperature on a sample of examples, each before it is learned. */
record Calibrator(Parameters parameters) {

  /** Takes the example with this number, whose labels the model must already know. */
  void observe(long number, Features features, Target target, Workspace workspace) {
    if (isSampled(number)) {
      Labellings served =
          parameters.predictorIn(workspace).labellings(features, workspace.scratch());
      if (target.isPossibleIn(served)) {
        parameters.calibration.update(served, target::logLoss);
      }
    }
  }

  /**
   * An update takes two passes of inference, so updates become rarer as the model sees more
   * examples.
   */
  private static boolean isSampled(long number) {
    return number < 64 || number % (number < 1024 ? 16 : 128) == 0;
  }
}
