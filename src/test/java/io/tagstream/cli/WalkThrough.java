package io.tagstream.cli;

import static io.tagstream.cli.Outcome.tagstream;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A page of the manual: the command that starts the service, then blocks of commands, each followed
 * by some of the JSON that its last command prints. Kafka's own client stands in for kcat.
 */
final class WalkThrough {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern BLOCK = Pattern.compile("(?s)```(?:sh|json)\n(.*?)```");
  private static final Pattern COMMAND =
      Pattern.compile("(?s)([^\n]+?)(?: <<'EOF'\n(.*?)\nEOF)?\n");
  private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|(\\S+)");

  private final List<String> blocks;
  private String servedVersion = "";

  WalkThrough(String page) throws IOException {
    blocks =
        BLOCK
            .matcher(Files.readString(Path.of(page)))
            .results()
            .map(block -> block.group(1))
            .toList();
  }

  Path config() {
    return Path.of(blocks.get(0).strip().replace("./tagstream run --config ", "")).toAbsolutePath();
  }

  /** Returns how many outputs were as shown, which is all of them. */
  int follow(String servers, Path dir) throws Exception {
    for (int i = 1; i < blocks.size(); i += 2) {
      List<MatchResult> commands = COMMAND.matcher(blocks.get(i)).results().toList();
      for (MatchResult command : commands.subList(0, commands.size() - 1)) {
        perform(command, servers, dir);
      }
      JsonNode shown = JSON.readTree(blocks.get(i + 1));
      Await.until(
          "it prints " + shown,
          () -> starts(perform(commands.get(commands.size() - 1), servers, dir), shown));
    }
    return blocks.size() / 2;
  }

  private List<String> perform(MatchResult command, String servers, Path dir) throws Exception {
    String line = command.group(1).replaceAll("--to \\d+", "--to " + servedVersion);
    List<String> words =
        WORD.matcher(line)
            .results()
            .map(word -> requireNonNullElse(word.group(1), word.group()))
            .toList();
    if (words.get(0).equals("./tagstream")) {
      Path input =
          Files.writeString(dir.resolve("input"), requireNonNullElse(command.group(2), ""));
      Object[] arguments =
          words.stream().skip(1).map(word -> word.equals("-") ? input : word).toArray();
      return tagstream(arguments, "--bootstrap-servers", servers).ok().lines().toList();
    }
    String topic = words.get(words.indexOf("-t") + 1);
    if (words.contains("-P")) {
      TopicLog.produce(servers, topic, command.group(2).lines());
      return List.of();
    }
    return TopicLog.texts(servers, topic);
  }

  private boolean starts(List<String> output, JsonNode shown) throws IOException {
    JsonNode first = JSON.readTree(output.isEmpty() ? "{}" : String.join("\n", output));
    servedVersion = servedVersion.isEmpty() ? first.path("version").asText() : servedVersion;
    return shown.properties().stream()
        .allMatch(field -> field.getValue().equals(first.get(field.getKey())));
  }
}
