"""CRFsuite as a peer."""
import ctypes
import tempfile
from time import perf_counter

import pycrfsuite

import attributes
import scoring

PERCEPTRON = ("ap", {"max_iterations": 10})
LBFGS = ("lbfgs", {"max_iterations": 100, "c1": 0.1, "c2": 0.1})
# Weights for unseen transitions, and for attributes whose values sum to less than zero.
FEATURES = {"feature.possible_transitions": True, "feature.minfreq": -1e30}


class Crfsuite(pycrfsuite.Trainer):
    """One task, with its attributes in CRFsuite's memory before anything is timed."""

    def __init__(self, task, clock=perf_counter):
        super().__init__()
        self.clock = clock
        extract = attributes.extractor(task)
        for record in task.train:
            self.append(extract(record), gold_labels(record))
        self.test = task.test
        self.sequences = [pycrfsuite.ItemSequence(extract(record)) for record in task.test]
        self.tagger = pycrfsuite.Tagger()

    def fit(self, solver, after_epoch=lambda seconds: None):
        """Gives the seconds that it took to list the features, train and write the model."""
        algorithm, parameters = solver
        self.select(algorithm)
        self.set_params({**FEATURES, **parameters})
        self.after_epoch = after_epoch
        # CRFsuite shuffles with C's generator.
        ctypes.CDLL(None).srand(1)
        with tempfile.NamedTemporaryFile() as model:
            self.since = start = self.clock()
            self.train(model.name)
            seconds = self.clock() - start
            self.tagger.open(model.name)
        return seconds

    def message(self, text):
        """CRFsuite's log, which is silent during an epoch."""
        if text.startswith("***** Iteration"):
            self.after_epoch(self.clock() - self.since)
        self.since = self.clock()

    def labels(self):
        return [self.tagger.tag(sequence) for sequence in self.sequences]

    def score(self):
        return scoring.score(self.test, list(map(answer, self.test, self.labels())))


def best_score(task):
    def score(solver):
        peer = Crfsuite(task)
        peer.fit(solver)
        return peer.score()

    return max(score(PERCEPTRON), score(LBFGS))


def gold_labels(record):
    if "labels" in record:
        return record["labels"]
    tokens = attributes.tokenise(record)
    labels = ["O"] * len(tokens)
    for span in record["spans"]:
        prefix = "B-"
        for i, token in enumerate(tokens):
            if span["start"] < token.end() and token.start() < span["end"]:
                labels[i], prefix = prefix + span["label"], "I-"
    return labels


def answer(record, labels):
    if "labels" in record:
        return {"labels": labels}
    tokens = attributes.tokenise(record)
    return {"spans": [{"start": tokens[start].start(), "end": tokens[end - 1].end(), "label": label}
                      for start, end, label in scoring.chunks(labels)]}
