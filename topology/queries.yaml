# A shop's search queries, mended by corrections. docs/guides/feedback.md walks through it.
#
#   tagstream run --config topology/queries.yaml
#   tagstream send topology/queries.jsonl --model queries --wait

# Labellers get to a query within the week, and manage some ten a minute.
feedback-retention: 7d
review-per-hour: 600

models:
  # Labels are few and costly, so go over the old ones more often.
  queries:
    replay: 8
    # Most queries are never labelled, but still show which words are alike.
    traffic: learn
