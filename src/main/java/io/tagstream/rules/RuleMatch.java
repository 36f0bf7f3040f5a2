package io.tagstream.rules;

import io.tagstream.data.Chunk;

/** The items that a rule has matched, under the rule's label. */
public record RuleMatch(Rule rule, Chunk chunk) {}
