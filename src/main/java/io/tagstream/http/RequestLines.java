package io.tagstream.http;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.javalin.http.ContentTooLargeResponse;
import io.tagstream.io.Codec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells a body of JSON Lines from one request, and cuts it into its requests. */
final class RequestLines {
  static final String MEDIA_TYPE = "application/x-ndjson";
  static final int MAX_LINES = 10_000;
  private static final Set<String> MEDIA_TYPES = Set.of(MEDIA_TYPE, "application/jsonl");
  private static final JsonFactory JSON =
      JsonFactory.builder().disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES).build();

  private RequestLines() {}

  /**
   * The lines that are not blank, or null if the body is one request. Without a media type that
   * says so, JSON Lines are several lines of which the first is a whole object.
   */
  static @Nullable List<byte[]> of(byte[] body, @Nullable String contentType) {
    boolean declared =
        contentType != null
            && MEDIA_TYPES.contains(contentType.split(";", 2)[0].strip().toLowerCase(Locale.ROOT));
    List<byte[]> lines = split(body);
    if (!declared && (lines.size() < 2 || Codec.isAvro(body) || !isObject(lines.get(0)))) {
      return null;
    }
    if (lines.size() > MAX_LINES) {
      throw new ContentTooLargeResponse("the body has over " + MAX_LINES + " requests");
    }
    return lines;
  }

  /** Stops at the first line past the limit. */
  private static List<byte[]> split(byte[] body) {
    List<byte[]> lines = new ArrayList<>();
    for (int start = 0; start < body.length && lines.size() <= MAX_LINES; ) {
      int end = start;
      boolean blank = true;
      for (; end < body.length && body[end] != '\n'; end++) {
        blank &= body[end] == ' ' || body[end] == '\t' || body[end] == '\r';
      }
      if (!blank) {
        lines.add(Arrays.copyOfRange(body, start, end));
      }
      start = end + 1;
    }
    return lines;
  }

  private static boolean isObject(byte[] json) {
    try (JsonParser parser = JSON.createParser(json)) {
      return parser.nextToken() == JsonToken.START_OBJECT
          && parser.skipChildren().nextToken() == null;
    } catch (IOException malformed) {
      return false;
    }
  }
}
