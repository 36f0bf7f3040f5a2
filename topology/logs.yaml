# Fields in log lines, behind a quality gate. docs/guides/versions.md walks through it. The lines in
# logs.jsonl and logs-trusted.jsonl are generated.
#
#   tagstream run --config topology/logs.yaml
#   tagstream send topology/logs.jsonl --model logs --wait

models:
  logs:
    # A mistyped label is refused, and does not become a class.
    labels: [USER, HOST, PORT]
    # A version that does worse on these lines is not served.
    gate: logs-trusted.jsonl
    # Addresses and ids never stop coming, and say little.
    memory: 32
