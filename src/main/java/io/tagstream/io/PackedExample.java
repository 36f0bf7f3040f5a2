package io.tagstream.io;

import static java.util.Objects.requireNonNullElse;

import io.tagstream.data.Edge;
import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.data.Labels;
import io.tagstream.data.Layer;
import io.tagstream.data.Layers;
import io.tagstream.data.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** An example packed small, for keeping many in memory. Part of the model file's format. */
public final class PackedExample {
  /** In place of a count of tags. */
  private static final int LAYERS = -1;

  private PackedExample() {}

  /** The labels must include the example's. */
  public static byte[] pack(Example example, Labels labels) {
    return Binary.bytes(
        out -> {
          writeInput(out, example.input());
          for (int item = 0; item < example.input().size(); item++) {
            out.writeInt(example.hasLabels() ? labels.number(example.labels().get(item)) : -1);
          }
          List<String> covers = example.covers();
          out.writeBoolean(covers != null);
          Binary.writeStrings(out, requireNonNullElse(covers, List.of()));
          out.writeDouble(example.weight());
          writeStructure(out, example, labels);
        });
  }

  public static Example unpack(byte[] bytes, Labels labels) {
    return Binary.read(
        bytes,
        in -> {
          Input input = readInput(in);
          List<@Nullable String> names = new ArrayList<>(input.size());
          for (int item = 0; item < input.size(); item++) {
            int number = in.readInt();
            names.add(number < 0 ? null : labels.name(number));
          }
          boolean partly = in.readBoolean();
          List<String> covers = Binary.readStrings(in);
          Example chain = new Example(input, names, partly ? covers : null, in.readDouble());
          return in.isEnd() ? chain : readStructure(in, chain, labels);
        });
  }

  /** Follows the rest, and is left out for a chain. */
  private static void writeStructure(Encoder out, Example example, Labels labels)
      throws IOException {
    List<Edge> edges = example.input().edges();
    List<String> tags = example.tags();
    if (edges != null) {
      out.writeBoolean(true);
      out.writeInt(edges.size());
      for (Edge edge : edges) {
        out.writeInt(edge.from());
        out.writeInt(edge.to());
        out.writeString(edge.type());
      }
    } else if (tags != null) {
      out.writeBoolean(false);
      out.writeInt(tags.size());
      for (String tag : tags) {
        out.writeInt(labels.number(tag));
      }
    } else if (example.layers() != null) {
      out.writeBoolean(false);
      out.writeInt(LAYERS);
      writeLayers(out, example.layers(), example.input().size(), labels.layers());
    }
  }

  /** Only those with a known label, so that the bytes stay the same as the model gains layers. */
  private static void writeLayers(Encoder out, Map<String, Layer> given, int items, Layers layers)
      throws IOException {
    int[] path = layers.labelling(given, items);
    for (int layer = 0; layer < layers.size(); layer++) {
      int[] own = layers.part(path, layer, items);
      if (Arrays.stream(own).anyMatch(label -> label >= 0)) {
        out.writeInt(layer);
        for (int label : own) {
          out.writeInt(label);
        }
      }
    }
    out.writeInt(-1);
  }

  private static Example readStructure(Decoder in, Example chain, Labels labels)
      throws IOException {
    if (in.readBoolean()) {
      List<Edge> edges = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        edges.add(new Edge(in.readInt(), in.readInt(), Binary.readString(in)));
      }
      return new Example(
          chain.input().withEdges(edges), chain.labels(), chain.covers(), chain.weight());
    }
    int count = in.readInt();
    if (count == LAYERS) {
      return new Example(
          chain.input(),
          List.of(),
          chain.covers(),
          chain.weight(),
          null,
          null,
          false,
          null,
          readLayers(in, chain.input().size(), labels.layers()));
    }
    List<String> tags = new ArrayList<>();
    for (int left = count; left > 0; left--) {
      tags.add(labels.name(in.readInt()));
    }
    return new Example(
        chain.input(), List.of(), chain.covers(), chain.weight(), null, null, false, tags);
  }

  private static SortedMap<String, Layer> readLayers(Decoder in, int items, Layers layers)
      throws IOException {
    SortedMap<String, Layer> read = new TreeMap<>();
    for (int layer = in.readInt(); layer >= 0; layer = in.readInt()) {
      List<@Nullable String> names = new ArrayList<>();
      for (int left = layers.isClass(layer) ? 1 : items; left > 0; left--) {
        int number = in.readInt();
        names.add(number < 0 ? null : layers.labels(layer).name(number));
      }
      read.put(layers.name(layer), new Layer(names, layers.isClass(layer)));
    }
    return read;
  }

  private static void writeInput(Encoder out, Input input) throws IOException {
    Text text = input.text();
    Binary.writeStrings(out, text == null ? List.of() : List.of(text.value()));
    Binary.writeStrings(out, input.tokens());
    out.writeInt(input.columns().size());
    for (List<String> column : input.columns()) {
      Binary.writeStrings(out, column);
    }
    out.writeInt(input.features().size());
    for (Map<String, Double> item : input.features()) {
      out.writeInt(item.size());
      for (Map.Entry<String, Double> feature : item.entrySet()) {
        out.writeString(feature.getKey());
        out.writeDouble(feature.getValue());
      }
    }
    Binary.writeMap(out, input.context());
  }

  private static Input readInput(Decoder in) throws IOException {
    List<String> text = Binary.readStrings(in);
    List<String> tokens = Binary.readStrings(in);
    List<List<String>> columns = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      columns.add(Binary.readStrings(in));
    }
    List<Map<String, Double>> features = new ArrayList<>();
    for (int items = in.readInt(); items > 0; items--) {
      Map<String, Double> item = new HashMap<>();
      for (int left = in.readInt(); left > 0; left--) {
        item.put(Binary.readString(in), in.readDouble());
      }
      features.add(item);
    }
    Text placed = text.isEmpty() ? null : Text.align(text.get(0), tokens);
    return new Input(placed, tokens, columns, features, Binary.readMap(in));
  }
}
