package io.tagstream.cli;

import java.io.IOException;

/** What a command does once its options are parsed. */
interface Action {
  void run(Terminal terminal) throws IOException;
}
