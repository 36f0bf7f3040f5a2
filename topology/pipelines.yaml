# One pipeline of each kind, over a topic of JSON log records. docs/guides/pipelines.md uses them.
#
#   tagstream run --config topology/pipelines.yaml
#   tagstream send topology/logs.jsonl --model logs --wait

models:
  # The records that pass through show the model which words are alike.
  logs:
    traffic: learn

pipelines:
  # A prediction for each line of plain text, on tagstream.syslog.
  syslog:
    source: syslog
    model: logs

  # Each record again, with its prediction as one more field.
  enrich:
    source: app.logs
    sink: app.logs.tagged
    model: logs
    writes: enriched
    fields:
      text: message
      id: event.id

  # Each record again, with [USER] and [HOST] in place of what was found.
  scrub:
    source: app.logs
    sink: app.logs.masked
    model: logs
    writes: masked
    keep: [PORT]
    require: {examples: 20}
    fields:
      text: message

  # Just what was found, as a flat record.
  parse:
    source: app.logs
    sink: app.logs.parsed
    model: logs
    writes: fields
    types: {PORT: integer}
    fields:
      text: message

  # The model learns from a labelling tool's topic, whose spans have other field names.
  labels:
    source: app.labels
    model: logs
    writes: examples
    fields:
      text: line
      spans: entities
      spans.label: type
