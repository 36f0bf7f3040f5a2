package io.tagstream.service.config;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import io.tagstream.data.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Reads YAML as settings with dotted names. Values stay as typed: {@code no} is not {@code false}.
 */
final class YamlFile {
  private static final String LISTS =
      "(models\\..+\\.)?(labels|rename)|pipelines\\..+\\.(keep|texts|mask-headers)|http-hosts";

  private YamlFile() {}

  static Map<String, String> flatten(String yaml) throws IOException {
    Map<String, String> settings = new LinkedHashMap<>();
    try (YAMLParser parser = new YAMLFactory().createParser(yaml)) {
      JsonToken first = parser.nextToken();
      if (first == JsonToken.START_OBJECT) {
        readObject(parser, "", settings);
      } else if (first != null && !parser.getText().isEmpty()) {
        throw refuse(parser, "expected settings of the form 'name: value'");
      }
      if (parser.nextToken() != null && !parser.getText().isEmpty()) {
        throw refuse(parser, "a second document follows the settings");
      }
    } catch (JsonProcessingException e) {
      String cause =
          e.getOriginalMessage()
              .lines()
              .filter(line -> !line.isBlank() && !line.startsWith(" "))
              .collect(Collectors.joining(", "));
      throw new Refusal(
          "line " + e.getLocation().getLineNr() + ": not valid YAML: " + Refusal.printable(cause));
    }
    return settings;
  }

  private static void readObject(YAMLParser parser, String prefix, Map<String, String> settings)
      throws IOException {
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String name = prefix + parser.currentName();
      JsonToken token = parser.nextToken();
      if (token == JsonToken.START_OBJECT) {
        readObject(parser, name + ".", settings);
      } else if (token == JsonToken.START_ARRAY && name.matches(LISTS)) {
        put(parser, name, readList(parser, name), settings);
      } else if (token == JsonToken.START_ARRAY || parser.isCurrentAlias()) {
        throw refuse(
            parser,
            name
                + (name.equals("pipelines")
                    ? " takes each by its name, not a list"
                    : " takes one value, not a list or an alias")
                + (name.endsWith(".fields.text") ? "; give many paths in texts" : ""));
      } else if (token != JsonToken.VALUE_NULL) {
        put(parser, name, parser.getText(), settings);
      }
    }
  }

  private static void put(
      JsonParser parser, String name, String value, Map<String, String> settings) {
    if (settings.put(name, value) != null) {
      throw refuse(parser, name + " is set twice");
    }
  }

  private static String readList(YAMLParser parser, String name) throws IOException {
    List<String> values = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      if (!parser.currentToken().isScalarValue() || parser.isCurrentAlias()) {
        throw refuse(parser, name + " takes a list of plain values");
      }
      values.add(parser.getText().replace(",", "\\,"));
    }
    return String.join(" ,", values);
  }

  private static Refusal refuse(JsonParser parser, String cause) {
    return new Refusal("line " + parser.currentTokenLocation().getLineNr() + ": " + cause);
  }
}
