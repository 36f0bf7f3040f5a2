# One service with a model for each job. A record chooses by its "model" field, and a command by
# --model. Any other name makes a model with the settings at the top level.
#
#   tagstream run --config topology/several-models.yaml
#   tagstream send labelled-logs.jsonl --model logs --wait
learner: crf

models:
  # Few, precious examples: go over old ones more often.
  commands:
    replay: 3

  # Many regular lines: a cheaper learner on fewer features.
  logs:
    learner: perceptron
    features: basic

  # Words with their parts of speech.
  chunks:
    learner: subgradient
    template: chunking.template
