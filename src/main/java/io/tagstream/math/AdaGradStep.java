package io.tagstream.math;

/**
 * The constants of one AdaGrad step on a row.
 *
 * @param factor multiplies each delta
 * @param decay first multiplies each weight's distance from its average
 */
public record AdaGradStep(float factor, float rate, float epsilon, float decay) {}
