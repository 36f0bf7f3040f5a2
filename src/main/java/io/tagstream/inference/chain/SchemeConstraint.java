package io.tagstream.inference.chain;

import io.tagstream.data.SpanLabel;

/** A rule of some tagging schemes about which tag may follow which. */
public enum SchemeConstraint {
  /** IOB2, BIOES, BILOU: an inner or last tag continues a span. */
  SPANS_BEGIN {
    @Override
    boolean applies(SpanLabel previous, SpanLabel tag) {
      return tag.isContinuation();
    }
  },

  /** BIOES, BILOU: a span stays open until its last tag. */
  SPANS_END {
    @Override
    boolean applies(SpanLabel previous, SpanLabel tag) {
      return previous.isOpen();
    }
  },

  /** IOB1: a first tag only parts two spans of one type. */
  BEGIN_SEPARATES {
    @Override
    boolean applies(SpanLabel previous, SpanLabel tag) {
      return tag.place() == SpanLabel.Place.BEGIN;
    }

    @Override
    boolean isKept(SpanLabel previous, SpanLabel tag) {
      return previous.isOpen() && previous.type().equals(tag.type());
    }
  };

  abstract boolean applies(SpanLabel previous, SpanLabel tag);

  /** For a pair that the rule applies to. */
  boolean isKept(SpanLabel previous, SpanLabel tag) {
    return tag.continues(previous);
  }

  boolean forbids(SpanLabel previous, SpanLabel tag) {
    return applies(previous, tag) && !isKept(previous, tag);
  }
}
