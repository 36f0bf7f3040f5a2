package io.tagstream.math;

/**
 * The loops worth vectorising. To keep implementations bit-identical, none may fuse a multiply with
 * an add or sum across lanes. See {@link VectorMath} for the meaning of each.
 */
interface Arithmetic {
  // e^x = 2^k * e^r, with k the integer nearest x / ln 2 and e^r from its Taylor series.
  float LOG2_E = 1.442695f;
  float LN2_HIGH = 0.693359375f;
  float LN2_LOW = -2.1219444e-4f;
  // Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits.
  float ROUNDER = 12582912f;
  float TAYLOR_6 = 1f / 720;
  float TAYLOR_5 = 1f / 120;
  float TAYLOR_4 = 1f / 24;
  float TAYLOR_3 = 1f / 6;

  void add(float[] to, int at, float[] from, int start, float factor, int width);

  void addDifference(
      float[] to,
      int at,
      float[] from,
      int start,
      int second,
      float decay,
      float factor,
      int width);

  int addRows(float[] to, int at, Pages table, int[] rows, int from, int end, int width);

  int addAverages(
      float[] to, int at, Pages table, int[] rows, float[] decays, int from, int end, int width);

  void maxInto(float[] to, int at, float[] from, int start, float addend, int width);

  void maxOfSums(float[] values, int at, int start, float[] addends, int width);

  int nextAtLeast(float[] values, int at, float[] addends, float bound, int from, int width);

  void scale(float[] values, int at, float factor, int width);

  void multiply(float[] to, int at, float[] from, int start, int width);

  void exp(float[] to, int at, float[] from, int start, float shift, int width);

  float max(float[] values, int at, int width);

  void maxPlus(float[] to, int at, float[] vector, int start, float[] matrix, int size);

  void sumProduct(float[] to, int at, float[] vector, int start, float[] matrix, int size);

  void addProduct(float[] to, int at, float[] vector, int start, Matrix matrix);

  void addThreeProducts(float[] to, int at, float[] vectors, int start, Matrix matrix);

  void addBytes(float[] to, int at, byte[] from, int start, float factor, int width);

  void adagrad(
      float[] row, int at, int plane, float[] deltas, int start, int width, AdaGradStep step);
}
