package io.tagstream.streams.tagger;

/**
 * Ends a pipeline's stream thread, so that its current record is read again once it can be tagged.
 */
public final class ModelUnavailableException extends RuntimeException {
  private static final long serialVersionUID = 1;

  ModelUnavailableException(String reason) {
    super(reason, null, false, false);
  }
}
