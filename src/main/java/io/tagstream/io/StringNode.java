package io.tagstream.io;

import com.fasterxml.jackson.databind.node.TextNode;
import java.util.function.Consumer;

/** A string in a {@link Document}, which can be replaced by another. */
@SuppressWarnings("serial")
public final class StringNode extends TextNode {
  private final Consumer<String> replacing;

  StringNode(String value, Consumer<String> replacing) {
    super(value);
    this.replacing = replacing;
  }

  /** Takes effect when the document is written. At most once. */
  public void replace(String text) {
    if (!text.equals(textValue())) {
      replacing.accept(text);
    }
  }
}
