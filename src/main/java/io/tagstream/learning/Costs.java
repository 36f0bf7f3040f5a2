package io.tagstream.learning;

import io.tagstream.data.Labels;
import io.tagstream.data.Refusal;
import io.tagstream.kernels.Kernels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** What each mistake costs: 1, unless a line {@code gold predicted cost} says otherwise. */
public final class Costs {
  private static final String ANY = "*";
  private static final float MAX = 1000;

  private final List<Line> lines = new ArrayList<>();

  private record Line(String gold, String predicted, float cost) {}

  /** Parses the lines; {@code *} stands for any label, and later lines win. */
  public Costs(String source) {
    List<String> texts = source.lines().map(String::strip).toList();
    for (int i = 0; i < texts.size(); i++) {
      String[] fields = texts.get(i).split("\\s*[,;\\t]\\s*| +");
      if (fields.length > 0 && !texts.get(i).isEmpty() && !fields[0].startsWith("#")) {
        if (fields.length != 3
            || List.of(fields).contains("")
            || !fields[2].matches("\\d+\\.?\\d*|\\.\\d+")
            || Float.parseFloat(fields[2]) > MAX) {
          throw new Refusal(
              "costs line "
                  + (i + 1)
                  + ": "
                  + Refusal.quote(texts.get(i))
                  + " is not a gold label, a predicted label and a cost from 0 to 1000");
        }
        lines.add(new Line(fields[0], fields[1], Float.parseFloat(fields[2])));
      }
    }
  }

  /** For each gold label, a padded row with the cost of each predicted one. */
  public float[][] among(Labels labels) {
    float[][] rows = new float[labels.size()][Kernels.pad(labels.size())];
    for (float[] row : rows) {
      Arrays.fill(row, 0, rows.length, 1f);
    }
    for (Line line : lines) {
      int[] columns = matches(line.predicted, labels);
      for (int gold : matches(line.gold, labels)) {
        for (int predicted : columns) {
          rows[gold][predicted] = line.cost;
        }
      }
    }
    for (int label = 0; label < rows.length; label++) {
      rows[label][label] = 0;
    }
    return rows;
  }

  private static int[] matches(String name, Labels labels) {
    return name.equals(ANY)
        ? IntStream.range(0, labels.size()).toArray()
        : IntStream.of(labels.number(name)).filter(number -> number >= 0).toArray();
  }
}
