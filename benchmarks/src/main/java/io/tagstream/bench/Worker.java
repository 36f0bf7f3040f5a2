package io.tagstream.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Map;

/** Answers the driver's commands, a line of JSON each way, so that sides can take turns warm. */
final class Worker {
  static final ObjectMapper JSON = new ObjectMapper();

  /** Gives a reply that Jackson can write. */
  interface Command {
    Object run(JsonNode arguments) throws Exception;
  }

  private Worker() {}

  /** Returns when standard input ends. */
  static void serve(Map<String, Command> commands) throws Exception {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      JsonNode request = JSON.readTree(line);
      Object reply = commands.get(request.get("command").asText()).run(request);
      System.out.writeBytes(JSON.writeValueAsBytes(reply));
      System.out.println();
    }
  }
}
