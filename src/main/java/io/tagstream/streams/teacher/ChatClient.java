package io.tagstream.streams.teacher;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.tagstream.data.Refusal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Calls {@code POST /chat/completions}. It never retries, since each call counts against a budget,
 * and follows no redirect, which could take the key elsewhere.
 */
public final class ChatClient {
  private static final int MAX_RESPONSE_BYTES = 4 << 20;
  private static final Duration MAX_RETRY_AFTER = Duration.ofHours(1);

  private final TeacherSpec spec;
  private final @Nullable String key;
  private final HttpClient http;

  /** Refuses a teacher whose key is not in the environment. */
  public ChatClient(TeacherSpec spec, Function<String, @Nullable String> environment) {
    this.spec = spec;
    this.key =
        spec.keyVariable().isEmpty()
            ? null
            : requireNonNullElse(environment.apply(spec.keyVariable()), "").strip();
    if (key != null && !key.matches("\\p{Graph}+")) {
      throw new Refusal(
          "teacher "
              + spec.name()
              + ": the environment variable that api-key-env names must hold a key of printable ASCII");
    }
    // Some local servers mishandle the offer to upgrade to HTTP/2.
    this.http =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(spec.timeout())
            .build();
  }

  /** Returns at once. The result never completes with an exception. */
  public CompletableFuture<CallResult> call(JsonNode body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(
                URI.create(spec.url().toString().replaceFirst("/*(\\?|$)", "/chat/completions$1")))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(body.toString()));
    if (key != null) {
      request.header("Authorization", "Bearer " + key);
    }
    ByteArrayOutputStream received = new ByteArrayOutputStream();
    CompletableFuture<HttpResponse<Void>> exchange =
        http.sendAsync(
            request.build(),
            HttpResponse.BodyHandlers.ofByteArrayConsumer(
                part ->
                    part.filter(unused -> received.size() < MAX_RESPONSE_BYTES)
                        .ifPresent(received::writeBytes)));
    // The request's own timeout would cover only the headers.
    return exchange
        .thenApply(response -> read(response, received.toByteArray()))
        .orTimeout(spec.timeout().toMillis(), TimeUnit.MILLISECONDS)
        .exceptionally(
            failure -> {
              exchange.cancel(true);
              Throwable cause = requireNonNullElse(failure.getCause(), failure);
              return cause instanceof TimeoutException || cause instanceof HttpTimeoutException
                  ? CallResult.failed(
                      CallResult.Outcome.TIMEOUT,
                      "no answer came within " + spec.timeout().toMillis() + " ms")
                  : CallResult.failed(
                      CallResult.Outcome.UNAVAILABLE,
                      "it cannot be reached (" + cause.getClass().getSimpleName() + ")");
            });
  }

  private CallResult read(HttpResponse<Void> response, byte[] bytes) {
    JsonNode body;
    try {
      body = Prompt.JSON.readTree(bytes);
    } catch (IOException notJson) {
      body = Prompt.JSON.missingNode();
    }
    if (response.statusCode() != 200) {
      return failure(response, body.path("error").isObject() ? body.path("error") : body);
    }
    JsonNode choice = body.path("choices").path(0);
    if (!choice.isObject()) {
      return CallResult.failed(
          CallResult.Outcome.UNAVAILABLE, "its response is no chat completion");
    }
    JsonNode message = choice.path("message");
    String refusal = message.path("refusal").asText("");
    String finish = choice.path("finish_reason").asText("");
    CallResult.Outcome outcome = CallResult.Outcome.ANSWERED;
    String text = message.path("content").asText("");
    if (!refusal.isEmpty() || finish.equals("content_filter")) {
      outcome = CallResult.Outcome.REFUSED;
      text = "it has refused to answer";
    } else if (finish.equals("length")) {
      outcome = CallResult.Outcome.CUT_OFF;
      text = "its answer was cut off at the server's limit on tokens";
    }
    JsonNode usage = body.path("usage");
    return new CallResult(
        outcome,
        text,
        withoutKey(refusal),
        Duration.ZERO,
        Math.max(0, usage.path("prompt_tokens").asLong()),
        Math.max(0, usage.path("completion_tokens").asLong()));
  }

  private CallResult failure(HttpResponse<Void> response, JsonNode error) {
    int status = response.statusCode();
    String cause = "it gives status " + status;
    if (status == 401 || status == 403) {
      // Its message may quote a part of the key.
      return CallResult.failed(
          CallResult.Outcome.REJECTED,
          cause + "; check the key in the variable that api-key-env names");
    }
    String detail = withoutKey(error.path("message").asText(error.path("error").asText("")));
    if (status == 402 || error.path("code").asText("").equals("insufficient_quota")) {
      return new CallResult(
          CallResult.Outcome.REJECTED,
          cause + "; the account has no credit",
          detail,
          Duration.ZERO,
          0,
          0);
    }
    CallResult.Outcome outcome =
        switch (status) {
          case 400, 413, 422 -> CallResult.Outcome.BAD_REQUEST;
          case 429 -> CallResult.Outcome.RATE_LIMITED;
          case 408, 409 -> CallResult.Outcome.UNAVAILABLE;
          default -> status >= 500 ? CallResult.Outcome.UNAVAILABLE : CallResult.Outcome.REJECTED;
        };
    Duration retryAfter =
        response
            .headers()
            .firstValue("Retry-After")
            .map(ChatClient::retryAfter)
            .orElse(Duration.ZERO);
    return new CallResult(
        outcome,
        cause + (outcome == CallResult.Outcome.REJECTED ? "; check url and llm" : ""),
        detail,
        retryAfter,
        0,
        0);
  }

  /** The header holds seconds, or a date. */
  private static Duration retryAfter(String header) {
    try {
      Duration wait =
          header.matches("\\d{1,9}(\\.\\d+)?")
              ? Duration.ofMillis((long) (1_000 * Double.parseDouble(header)))
              : Duration.between(
                  Instant.now(), DateTimeFormatter.RFC_1123_DATE_TIME.parse(header, Instant::from));
      return Collections.min(List.of(wait, MAX_RETRY_AFTER));
    } catch (DateTimeException unreadable) {
      return Duration.ZERO;
    }
  }

  private String withoutKey(String text) {
    return key == null ? text : text.replace(key, "[key]");
  }
}
