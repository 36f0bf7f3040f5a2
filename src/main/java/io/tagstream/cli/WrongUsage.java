package io.tagstream.cli;

/** Options that make no sense: exit status 2. */
final class WrongUsage extends RuntimeException {
  private static final long serialVersionUID = 1;

  WrongUsage(String message) {
    super(message);
  }
}
