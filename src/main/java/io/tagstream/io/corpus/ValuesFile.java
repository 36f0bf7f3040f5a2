package io.tagstream.io.corpus;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.tagstream.data.Refusal;
import java.io.IOException;
import java.util.Iterator;
import java.util.regex.Pattern;

/** A file of values such as a topic has: one on each line, or JSON values that span lines. */
public final class ValuesFile {
  /** An object or a list of objects that is laid out over lines. */
  private static final Pattern INDENTED_JSON = Pattern.compile("\\s*+(\\[\\s*+\\{|\\{[ \\t]*+\\R)");

  private static final JsonFactory JSON = new JsonFactory();

  /** Receives the values in order. */
  public interface Receiver {
    void accept(byte[] value, long line) throws IOException;
  }

  private ValuesFile() {}

  /** Skips empty lines. A list of JSON objects gives each object. */
  public static void read(String file, Receiver receiver) throws IOException {
    String text = InputFile.readText(file).replaceFirst("^\uFEFF", "");
    if (INDENTED_JSON.matcher(text).lookingAt()) {
      readJson(file, text, receiver);
      return;
    }
    long number = 0;
    for (Iterator<String> lines = text.lines().iterator(); lines.hasNext(); ) {
      String line = lines.next();
      number++;
      if (!line.isBlank()) {
        receiver.accept(line.getBytes(UTF_8), number);
      }
    }
  }

  private static void readJson(String file, String text, Receiver receiver) throws IOException {
    try (JsonParser parser = JSON.createParser(text.toCharArray())) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        if (token != JsonToken.START_ARRAY && token != JsonToken.END_ARRAY) {
          JsonLocation start = parser.currentTokenLocation();
          parser.skipChildren().finishToken();
          String value =
              text.substring(
                  (int) start.getCharOffset(), (int) parser.currentLocation().getCharOffset());
          receiver.accept(value.getBytes(UTF_8), start.getLineNr());
        }
      }
    } catch (JsonProcessingException e) {
      throw new Refusal(
          file
              + (e.getLocation() == null ? "" : ":" + e.getLocation().getLineNr())
              + ": not valid JSON");
    }
  }
}
