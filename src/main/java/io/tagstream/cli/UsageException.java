package io.tagstream.cli;

/** Invalid options or arguments. The exit status is 2. */
final class UsageException extends RuntimeException {
  private static final long serialVersionUID = 1;

  UsageException(String message) {
    super(message);
  }
}
