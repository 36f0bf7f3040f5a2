package io.tagstream.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.tagstream.avro.PredictionRecord;
import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Reads the values of a user's own topic, and names their schemas for the topic that they go to.
 */
public final class DocumentCodec {
  private static final long MAX_TOKENS = 1_000_000;

  /** Numbers keep every digit. A field given twice could be masked once, and is refused. */
  private static final JsonMapper JSON =
      JsonMapper.builder(
              JsonFactory.builder()
                  .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                  .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                  .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
                  .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(Limits.NESTING)
                          .maxTokenCount(MAX_TOKENS)
                          .build())
                  .build())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private static final byte[] NO_HEADER = {};

  private final SchemaRegistry registry;
  private final @Nullable Schema schema;
  private final byte[] singleObject;
  private final String sink;
  private final Map<Schema, Schema> widened = new IdentityHashMap<>();

  /** For one thread. The schema is that of values in single-object encoding, if there are any. */
  public DocumentCodec(SchemaRegistry registry, @Nullable Schema schema, String sink) {
    this.registry = registry;
    this.schema = schema;
    this.singleObject = schema == null ? NO_HEADER : Codec.header(schema);
    this.sink = sink;
  }

  /** A value that is text, bare or as an Avro string. */
  public Document text(byte[] value) {
    if (RegistryFraming.isFramed(value) || schema != null) {
      Document framed = record(value);
      if (!framed.at("").isTextual()) {
        throw new Refusal("the value is a record, and not text; name its field with fields.text");
      }
      return framed;
    }
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(value)).toString();
      return new Document(this, NO_HEADER, null, TextNode.valueOf(text));
    } catch (CharacterCodingException e) {
      throw new Refusal("the value is not UTF-8 text");
    }
  }

  /** A value that has fields. */
  public Document record(byte[] value) {
    if (RegistryFraming.isFramed(value)) {
      return read(registry.schema(RegistryFraming.id(value)), value, RegistryFraming.HEADER_BYTES);
    }
    if (!Codec.isAvro(value)) {
      return read(null, value, 0);
    }
    if (schema == null || !Arrays.equals(singleObject, Arrays.copyOf(value, singleObject.length))) {
      throw new Refusal(
          "the value is in Avro single-object encoding, and the pipeline's 'schema' is not its schema");
    }
    return read(schema, value, singleObject.length);
  }

  private Document read(@Nullable Schema written, byte[] value, int start) {
    AvroDatum avro = written == null ? null : new AvroDatum(written, value, start);
    try {
      JsonNode root =
          avro == null
              ? JSON.readTree(value, start, value.length - start)
              : JSON.readTree(avro.json());
      return new Document(this, Arrays.copyOf(value, start), avro, root);
    } catch (JsonProcessingException e) {
      throw JsonReader.invalid(e);
    } catch (IOException | NumberFormatException e) {
      throw new Refusal("not a record: the bytes are not UTF-8 JSON");
    }
  }

  byte[] header(Schema written) {
    return RegistryFraming.header(registry.id(sink, written));
  }

  /** A record with a prediction as its last field. */
  Schema wider(Schema record, String field) {
    return widened.computeIfAbsent(record, unused -> widen(record, field));
  }

  /** By way of JSON, as Avro's builders would refuse names and defaults that registries hold. */
  private static Schema widen(Schema record, String field) {
    ObjectNode added = object().put("name", field).putNull("default");
    ObjectNode wider;
    try {
      wider = (ObjectNode) JSON.readTree(record.toString());
      added
          .putArray("type")
          .add("null")
          .add(JSON.readTree(PredictionRecord.getClassSchema().toString()));
      wider.withArrayProperty("fields").add(added);
      return lenientParser().parse(wider.toString());
    } catch (JsonProcessingException | AvroRuntimeException e) {
      throw new Refusal(
          "a prediction cannot be added to the schema "
              + record.getName()
              + ": "
              + Refusal.quote(String.valueOf(e.getMessage())));
    }
  }

  /**
   * A parser without validation, for schemas that a registry or the configuration has already
   * accepted.
   */
  public static Schema.Parser lenientParser() {
    return new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
  }

  static ObjectNode object() {
    return JSON.createObjectNode();
  }

  static byte[] write(JsonNode node) {
    try {
      return JSON.writeValueAsBytes(node);
    } catch (JsonProcessingException e) {
      throw JsonReader.invalid(e);
    }
  }
}
