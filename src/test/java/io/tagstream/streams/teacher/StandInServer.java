package io.tagstream.streams.teacher;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** A chat-completions server on a free loopback port. A test says what it replies to each text. */
public final class StandInServer implements AutoCloseable {
  /** A reply, which comes after a delay. */
  public record Response(int status, Map<String, String> headers, String body, Duration delay) {
    public static Response of(int status, String body) {
      return new Response(status, Map.of(), body, Duration.ZERO);
    }

    public static Response answer(String content) {
      ObjectNode body = Prompt.JSON.createObjectNode();
      body.putArray("choices")
          .addObject()
          .put("finish_reason", "stop")
          .putObject("message")
          .put("content", content)
          .putNull("refusal");
      body.putObject("usage").put("prompt_tokens", 70).put("completion_tokens", 9);
      return of(200, body.toString());
    }
  }

  /** A call as it has arrived. */
  public record Call(String path, String authorization, JsonNode body) {
    public String text() {
      return lastMessage(body);
    }
  }

  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Call> calls = new CopyOnWriteArrayList<>();

  public StandInServer(Function<String, Response> replying) throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            Call call =
                new Call(
                    exchange.getRequestURI().toString(),
                    exchange.getRequestHeaders().getFirst("Authorization"),
                    Prompt.JSON.readTree(exchange.getRequestBody()));
            calls.add(call);
            Response response = replying.apply(call.text());
            response.headers.forEach(exchange.getResponseHeaders()::add);
            exchange.sendResponseHeaders(response.status, 0);
            exchange.getResponseBody().flush();
            Thread.sleep(response.delay.toMillis());
            exchange.getResponseBody().write(response.body.getBytes(UTF_8));
          } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
          }
        });
    server.start();
  }

  static String lastMessage(JsonNode body) {
    JsonNode messages = body.path("messages");
    return messages.path(messages.size() - 1).path("content").asText();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/v1";
  }

  public List<Call> calls() {
    return List.copyOf(calls);
  }

  @Override
  public void close() {
    threads.shutdownNow();
    server.stop(0);
  }
}
