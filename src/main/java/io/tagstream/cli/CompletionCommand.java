package io.tagstream.cli;

import java.io.IOException;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(description = "Prints completion for bash and zsh: source <(tagstream completion)")
final class CompletionCommand implements Action {
  @Override
  public void run(Terminal terminal) throws IOException {
    terminal.print("%s", AutoComplete.bash("tagstream", Main.commandLine(name -> true)));
  }
}
