package io.tagstream.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class RequestLinesTest {
  private static @Nullable List<byte[]> lines(String body) {
    return RequestLines.of(body.getBytes(UTF_8), "application/json");
  }

  @Test
  void aBrokenRequestOfSeveralLinesIsStillOneRequest() {
    assertThat(lines("{\n\"text\":\"a\",\n\"context\":\n{\"a\":\"b\"}\n")).isNull();
  }

  @Test
  void indentedLinesAreRequests() {
    assertThat(lines(" {\"text\":\"a\"}\r\n\n bad\n {\"text\":\"b\"}\n")).hasSize(3);
  }
}
