package io.tagstream.io;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BigIntegerNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import java.io.IOException;

/** Reads a JSON value as a tree whose strings can be replaced. It keeps duplicate fields. */
final class JsonTree {
  private static final long MAX_TOKENS = 1_000_000;
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Limits.NESTING)
                  .maxTokenCount(MAX_TOKENS)
                  .build())
          .build();

  private final JsonParser parser;
  private final JsonEdits edits;

  private JsonTree(JsonParser parser, JsonEdits edits) {
    this.parser = parser;
    this.edits = edits;
  }

  /** A missing node if the text is blank. Replacing a string adds to the edits. */
  static JsonNode read(String json, JsonEdits edits) {
    try (JsonParser parser = FACTORY.createParser(json.toCharArray())) {
      JsonNode root =
          parser.nextToken() == null ? NODES.missingNode() : new JsonTree(parser, edits).value();
      if (parser.nextToken() != null) {
        throw new Refusal("not valid JSON: more follows the first value");
      }
      return root;
    } catch (JsonProcessingException e) {
      throw JsonReader.invalid(e);
    } catch (IOException | NumberFormatException e) {
      throw new Refusal("not valid JSON: a number is out of range");
    }
  }

  private JsonNode value() throws IOException {
    return switch (parser.currentToken()) {
      case START_OBJECT -> object();
      case START_ARRAY -> list();
      case VALUE_STRING -> string();
      case VALUE_NUMBER_INT -> new BigIntegerNode(parser.getBigIntegerValue());
      case VALUE_NUMBER_FLOAT -> new DecimalNode(parser.getDecimalValue());
      case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(parser.getBooleanValue());
      default -> NODES.nullNode();
    };
  }

  private JsonNode object() throws IOException {
    ObjectNode object = NODES.objectNode();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      JsonNode value = value();
      JsonNode earlier = object.putIfAbsent(name, value);
      if (earlier instanceof DuplicateField duplicate) {
        duplicate.add(value);
      } else if (earlier != null) {
        object.set(name, new DuplicateField(name).add(earlier).add(value));
      }
    }
    return object;
  }

  private JsonNode list() throws IOException {
    ArrayNode list = NODES.arrayNode();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      list.add(value());
    }
    return list;
  }

  private JsonNode string() throws IOException {
    int start = (int) parser.currentTokenLocation().getCharOffset();
    String value = parser.getText();
    int end = (int) parser.currentLocation().getCharOffset();
    return new StringNode(value, text -> edits.replace(start, end, text));
  }
}
