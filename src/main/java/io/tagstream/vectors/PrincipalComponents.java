package io.tagstream.vectors;

import io.tagstream.data.Refusal;
import io.tagstream.math.Matrix;
import io.tagstream.math.VectorMath;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.factory.DecompositionFactory_DDRM;
import org.ejml.interfaces.decomposition.EigenDecomposition_F64;

/** Centres vectors, and projects them on the directions in which a sample of them varies most. */
final class PrincipalComponents {
  /** Less is rounding error. */
  private static final double MIN_VARIANCE = 1e-9;

  private final float[] mean;

  /** A padded row of components for each dimension of the input. */
  private final Matrix axes;

  private final int components;

  PrincipalComponents(List<float[]> sample, int maxComponents) {
    int dimensions = sample.get(0).length;
    components = Math.min(maxComponents, dimensions);
    mean = new float[dimensions];
    for (float[] vector : sample) {
      for (int i = 0; i < dimensions; i++) {
        mean[i] += vector[i] / sample.size();
      }
    }
    EigenDecomposition_F64<DMatrixRMaj> eigen =
        DecompositionFactory_DDRM.eig(dimensions, true, true);
    if (!eigen.decompose(covariance(sample))) {
      throw new Refusal("the vectors have no principal components");
    }
    List<Integer> strongest =
        IntStream.range(0, dimensions)
            .boxed()
            .sorted(Comparator.comparingDouble(i -> -eigen.getEigenvalue(i).real))
            .limit(components)
            .toList();

    if (!(eigen.getEigenvalue(strongest.get(0)).real > MIN_VARIANCE)) {
      throw new Refusal("all the vectors are alike");
    }
    float[] rows = new float[dimensions * VectorMath.pad(components)];
    for (int component = 0; component < components; component++) {
      DMatrixRMaj axis = eigen.getEigenVector(strongest.get(component));
      for (int i = 0; i < dimensions; i++) {
        rows[i * VectorMath.pad(components) + component] = (float) axis.get(i);
      }
    }
    axes = Matrix.of(rows, dimensions, components);
  }

  private DMatrixRMaj covariance(List<float[]> sample) {
    int stride = VectorMath.pad(mean.length);
    float[] sums = new float[mean.length * stride];
    for (float[] vector : sample) {
      float[] centred = centred(vector);
      for (int i = 0; i < mean.length; i++) {
        VectorMath.add(sums, i * stride, centred, 0, centred[i], mean.length);
      }
    }
    DMatrixRMaj covariance = new DMatrixRMaj(mean.length, mean.length);
    for (int i = 0; i < mean.length; i++) {
      for (int j = 0; j < mean.length; j++) {
        covariance.set(i, j, (double) sums[i * stride + j] / sample.size());
      }
    }
    return covariance;
  }

  private float[] centred(float[] vector) {
    float[] centred = new float[VectorMath.pad(mean.length)];
    for (int i = 0; i < mean.length; i++) {
      centred[i] = vector[i] - mean[i];
    }
    return centred;
  }

  int components() {
    return components;
  }

  /** A padded row. */
  float[] project(float[] vector) {
    float[] projected = new float[VectorMath.pad(components)];
    VectorMath.addProducts(projected, 0, centred(vector), 0, 1, axes);
    return projected;
  }
}
