package io.tagstream.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.tagstream.avro.PredictionRecord;
import io.tagstream.data.Refusal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A value of a user's own topic, seen as JSON whatever its encoding. Writing mutates it, so it can
 * be written only once.
 */
public final class Document {
  private final DocumentCodec codec;
  private final byte[] header;
  private final @Nullable AvroDatum avro;
  private final JsonNode root;

  Document(DocumentCodec codec, byte[] header, @Nullable AvroDatum avro, JsonNode root) {
    this.codec = codec;
    this.header = header;
    this.avro = avro;
    this.root = root;
  }

  /** What a path such as {@code log.lines.0} leads to; the whole for an empty one. */
  public JsonNode at(String path) {
    return at(root, path);
  }

  static JsonNode at(JsonNode from, String path) {
    return walk(from, steps(from, path));
  }

  /** A name may hold dots itself, so each step is the longest that is there. */
  private static List<String> steps(JsonNode from, String path) {
    List<String> steps = new ArrayList<>();
    JsonNode node = from;
    for (String rest = path; !rest.isEmpty(); ) {
      String step = rest;
      while (child(node, step).isMissingNode() && step.contains(".")) {
        step = step.substring(0, step.lastIndexOf('.'));
      }
      steps.add(step);
      node = child(node, step);
      rest = rest.substring(Math.min(rest.length(), step.length() + 1));
    }
    return steps;
  }

  private static JsonNode walk(JsonNode from, List<String> steps) {
    JsonNode node = from;
    for (String step : steps) {
      node = child(node, step);
    }
    return node;
  }

  private static JsonNode child(JsonNode node, String step) {
    return node.isArray() && step.matches("\\d{1,9}")
        ? node.path(Integer.parseInt(step))
        : node.path(step);
  }

  /** Refuses Avro bytes, which only look like text as JSON. */
  void checkText(String path) {
    if (avro != null && at(path).isTextual()) {
      avro.replace(steps(root, path), at(path).asText());
    }
  }

  /** The value in its own encoding, with other text at a path that holds text. */
  public byte[] replacing(String path, String text) {
    List<String> steps = steps(root, path);
    if (avro != null) {
      avro.replace(steps, text);
      return avro.write(RegistryFraming.isFramed(header) ? codec.header(avro.schema()) : header);
    }
    if (steps.isEmpty()) {
      return header.length == 0 ? text.getBytes(UTF_8) : framed(TextNode.valueOf(text));
    }
    JsonNode parent = walk(root, steps.subList(0, steps.size() - 1));
    String last = steps.get(steps.size() - 1);
    if (parent instanceof ArrayNode list) {
      list.set(Integer.parseInt(last), TextNode.valueOf(text));
    } else {
      ((ObjectNode) parent).put(last, text);
    }
    return framed(root);
  }

  private byte[] framed(JsonNode whole) {
    byte[] json = DocumentCodec.write(whole);
    return ByteBuffer.allocate(header.length + json.length).put(header).put(json).array();
  }

  /** The value with one more field. Only a registry can tell readers of a wider Avro schema. */
  public byte[] adding(String field, PredictionRecord prediction) {
    ObjectNode whole =
        root instanceof ObjectNode object ? object : DocumentCodec.object().set("text", root);
    if (whole.has(field)
        || (isRegistered() && requireNonNull(avro).schema().getField(field) != null)) {
      throw new Refusal(
          "the record already has a field "
              + Refusal.quote(field)
              + "; choose another with 'into'");
    }
    if (avro != null && isRegistered()) {
      Schema wider = codec.wider(avro.schema(), field);
      return avro.write(codec.header(wider), wider, prediction);
    }
    whole.putRawValue(
        field, new RawValue(new String(Predictions.CODEC.encode(prediction, Format.JSON), UTF_8)));
    return DocumentCodec.write(whole);
  }

  private boolean isRegistered() {
    return avro != null
        && RegistryFraming.isFramed(header)
        && avro.schema().getType() == Schema.Type.RECORD;
  }
}
