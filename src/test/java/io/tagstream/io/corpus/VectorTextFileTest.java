package io.tagstream.io.corpus;

import static io.tagstream.data.Samples.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.tagstream.data.Hashing;
import io.tagstream.vectors.WordVectors;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class VectorTextFileTest {
  private static final String CLEAN =
      "north 1 0 0.5\nsouth -1 0.25 0\neast 0 1e0 -0.125\n. . . 0.1 0.2 0.3\n";

  private static WordVectors read(String text) throws IOException {
    return VectorTextFile.read(new ByteArrayInputStream(text.getBytes(UTF_8)), Long.MAX_VALUE);
  }

  private static float[] vector(WordVectors table, String word) {
    float[] vector = new float[table.dimensions()];
    table.addTo(vector, 0, table.find(Hashing.of(word)));
    return vector;
  }

  static Stream<String> variants() {
    return Stream.of(
        "4 3\n" + CLEAN,
        "\uFEFF4 3\r\n" + CLEAN.replace("\n", " \r\n"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.strip(),
        CLEAN.replace("north 1 0 0.5", "north\t+1.0\t0.\t.5"),
        CLEAN + "nothing 0 0 0\n",
        CLEAN.replace("-1 0.25", "-2 0.500000000000000000"));
  }

  @ParameterizedTest
  @MethodSource("variants")
  void aFileAsItIsReallySavedGivesTheSameTable(String text) throws IOException {
    assertThat(read(text).digest()).isEqualTo(read(CLEAN).digest());
  }

  @Test
  void aWordMayHaveSpacesAndKeepsItsFirstVector() throws IOException {
    WordVectors table = read(CLEAN + "twin 1 0 0.5\nnorth 0 0 1\n");
    assertThat(table.size()).isEqualTo(5);
    assertThat(table.find(Hashing.of(". . ."))).isNotNegative();
    assertThat(table.find(Hashing.of("west"))).isNegative();
    assertThat(vector(table, "north")).isEqualTo(vector(table, "twin"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      a 1 2/b 1           | line 2: expected a word and 2 numbers, and found fewer
      a 1 2/b 0.123 1 2   | line 2: expected a word and 2 numbers, and found more
      a 1 2//b 1,5 2      | line 3: '1,5' is not a finite number
      a 1 2/b NaN 2       | line 2: 'NaN' is not a finite number
      a,1,2               | line 1: expected a word and at least two numbers
      3 2/a 1 2/b 2 1     | cut short
      1 5000              | too many dimensions
      a 1 2               | at least two words
      a 1 2/b 2 4         | alike
      """)
  void aFaultIsRefusedWithItsCause(String lines, String message) {
    assertRefused(() -> read(lines.replace('/', '\n')), message);
  }

  @Test
  void aFileWithoutLineEndsIsRefused() {
    assertRefused(() -> read("x".repeat(100_000)), "line 1", "too many characters");
  }

  /**
   * Vectors that span 20 of 100 dimensions lose nothing to 64 components, so their angles must
   * stay.
   */
  @Test
  void reducingKeepsTheAnglesBetweenCentredVectors() throws IOException {
    Random random = new Random(1);
    double[][] basis =
        Stream.generate(() -> random.doubles(100, -1, 1).toArray())
            .limit(20)
            .toArray(double[][]::new);
    double[][] vectors = new double[200][100];
    StringBuilder text = new StringBuilder();
    for (int word = 0; word < vectors.length; word++) {
      for (double[] direction : basis) {
        double amount = random.nextGaussian() + 1;
        double[] sum = vectors[word];
        Arrays.setAll(sum, i -> sum[i] + amount * direction[i]);
      }
      text.append("w")
          .append(word)
          .append(
              Arrays.stream(vectors[word])
                  .mapToObj(value -> " " + value)
                  .collect(Collectors.joining()))
          .append('\n');
    }
    List<double[]> unit = Arrays.stream(vectors).map(VectorTextFileTest::unit).toList();
    double[] mean =
        IntStream.range(0, 100)
            .mapToDouble(i -> unit.stream().mapToDouble(one -> one[i]).average().orElseThrow())
            .toArray();
    List<double[]> centred =
        unit.stream()
            .map(one -> unit(IntStream.range(0, 100).mapToDouble(i -> one[i] - mean[i]).toArray()))
            .toList();

    WordVectors table = read(text.toString());

    assertThat(table.dimensions()).isEqualTo(64);
    for (int word = 1; word < vectors.length; word++) {
      float[] one = vector(table, "w" + word);
      float[] other = vector(table, "w" + (word - 1));
      assertThat(IntStream.range(0, 64).mapToDouble(i -> one[i] * other[i]).sum())
          .isCloseTo(dot(centred.get(word), centred.get(word - 1)), within(0.02));
    }
  }

  private static double dot(double[] one, double[] other) {
    return IntStream.range(0, one.length).mapToDouble(i -> one[i] * other[i]).sum();
  }

  private static double[] unit(double[] vector) {
    double length = Math.sqrt(dot(vector, vector));
    return Arrays.stream(vector).map(value -> value / length).toArray();
  }
}
