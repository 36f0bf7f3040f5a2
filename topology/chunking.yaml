# Phrase chunking from CoNLL columns: word, part of speech, chunk label.
#
#   tagstream run --config topology/chunking.yaml
#   tagstream send train.txt --wait
#   tagstream eval test.txt
learner: crf
template: chunking.template
