"""Writes spaCy's large English vectors as text, commonest word first.

This made the table that tagstream ships, from the repository's root:

    micromamba create -y -p /tmp/spacy -c conda-forge python=3.11 spacy click spacy-model-en_core_web_lg=3.8.0
    /tmp/spacy/bin/python src/main/vectors/english.py |
        ./tagstream vectors - --out src/main/resources/io/tagstream/vectors/english.vectors

That table is frozen: stored models depend on every byte of it. A better one needs another name.
"""
import sys
from itertools import islice

import spacy

# As many as fit in 10 MB.
WORDS = 135_000

vocab = spacy.load("en_core_web_lg").vocab
# The keys are in order of frequency, and the rows are not.
pairs = ((vocab.strings[key], row) for key, row in vocab.vectors.key2row.items())
sys.stdout.reconfigure(encoding="utf-8")
for word, row in islice((pair for pair in pairs if pair[0].split() == [pair[0]]), WORDS):
    print(word, *(f"{value:.5f}" for value in vocab.vectors.data[row].tolist()))
