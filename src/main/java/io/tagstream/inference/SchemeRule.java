package io.tagstream.inference;

import io.tagstream.data.Tag;

/** A rule of some tagging schemes about which tag may follow which. */
public enum SchemeRule {
  /** IOB2, BIOES, BILOU: an inner or last tag continues a span. */
  SPANS_BEGIN {
    @Override
    boolean applies(Tag previous, Tag tag) {
      return tag.isContinuation();
    }
  },

  /** BIOES, BILOU: a span stays open until its last tag. */
  SPANS_END {
    @Override
    boolean applies(Tag previous, Tag tag) {
      return previous.isOpen();
    }
  },

  /** IOB1: a first tag only parts two spans of one type. */
  BEGIN_SEPARATES {
    @Override
    boolean applies(Tag previous, Tag tag) {
      return tag.place() == Tag.Place.BEGIN;
    }

    @Override
    boolean isKept(Tag previous, Tag tag) {
      return previous.isOpen() && previous.type().equals(tag.type());
    }
  };

  abstract boolean applies(Tag previous, Tag tag);

  /** For a pair that the rule applies to. */
  boolean isKept(Tag previous, Tag tag) {
    return tag.continues(previous);
  }

  boolean forbids(Tag previous, Tag tag) {
    return applies(previous, tag) && !isKept(previous, tag);
  }
}
