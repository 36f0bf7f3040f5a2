"""Learning and tagging on one thread, without Kafka. The sides take turns."""
import platform
from collections import defaultdict
from contextlib import ExitStack
from time import perf_counter

import attributes
import corpora
import crfsuite
import scoring
from bench import LAUNCHER_JVM, assignments, java
from report import NOTHING, number, spread

# The serial collector does its work on the thread that is timed, and a warm heap takes no page faults.
JVM = ["-XX:+UseSerialGC", "-Xms768m", "-XX:+AlwaysPreTouch", *LAUNCHER_JVM]
PERCEPTRON = {"learner": "perceptron", "replay": 0}
# The class and the epochs.
JVM_PEERS = {"Tribuo, CRF": ("TribuoPeer", 3), "OpenNLP, perceptron": ("OpenNlpPeer", 10)}
WORKS = {"learn": "Learn", "labels": "Tag", "predict": "Tag with confidences"}

NOTE = """Thousands of tokens/s on one thread, warm, by the wall clock: median (range) of {rounds} rounds in which \
the systems take turns. Each ratio is to CRFsuite in the same round. tagstream starts from new strings, so its time \
includes features and hashing, and its F1 is after one pass; its perceptron has no replay. CRFsuite learns from \
ready-made integers and tags from attribute strings already in its memory, labels only."""
JVM_NOTE = """ Tribuo and OpenNLP tag from ready-made attributes too. Their learning is one cold run divided by its \
epochs, without building the data set."""


class Side:
    """One row: a function that runs a worker's commands, and the samples so far."""

    def __init__(self, name, call, task, works):
        self.name, self.call, self.task, self.works = name, call, task, works
        self.speeds = defaultdict(list)
        self.allocation = {}

    def add(self, work, seconds, passes=1):
        self.speeds[work].append(passes * self.tokens(work) / seconds)

    def tokens(self, work):
        return corpora.tokens(self.task.train if work == "learn" else self.task.test)

    def repeat(self, work, at_least):
        """Works for so many seconds, and gives the seconds taken and the passes made."""
        seconds = passes = 0
        while seconds < at_least:
            cost = self.call(work)
            seconds, passes = seconds + cost["seconds"], passes + 1
            self.allocation[work] = cost.get("bytes", 0) / self.tokens(work)
        return seconds, passes

    def f1(self):
        return scoring.score(self.task.test, [{"labels": labels} for labels in self.call("answers")])


def our_sides(bench, task, stack):
    """The perceptron, the default learner, and then the perceptron's variants."""
    files = bench.write(task.train), bench.write(task.test)

    def side(name, settings, options=(), home=None):
        command = java("bench.Core", *files, *assignments(task.settings | settings), options=[*JVM, *options], home=home)
        call = stack.enter_context(bench.worker(command))
        return Side(f"tagstream, {name}" + (f" ({call('platform')})" if options or home else ""), call, task, WORKS)

    sides = [side("perceptron", PERCEPTRON), side("default learner", {})]
    if not task.template:
        return sides + [side("perceptron, CRFsuite's features", PERCEPTRON | {"features": "basic", "vectors": "none"})]
    narrower = [["-XX:UseAVX=2"]] if platform.machine() == "x86_64" else []
    if bench.peers:
        sides += [side("perceptron", PERCEPTRON, options) for options in [*narrower, ["-Dtagstream.scalar=true"]]]
    return sides + [side("perceptron", PERCEPTRON, options, home) for home in bench.jdks for options in [[], *narrower]]


def jvm_peers(bench, task, stack):
    extract = attributes.extractor(task)
    files = [bench.write({"attributes": extract(record), "labels": record["labels"]} for record in records)
             for records in (task.train, task.test)]
    for name, (main, epochs) in JVM_PEERS.items():
        call = stack.enter_context(bench.worker(java(f"bench.{main}", *files, options=JVM, peers=True)))
        side = Side(f"{name}, {epochs} epochs", call, task, ["labels"])
        side.add("learn", call("learn", epochs=epochs)["seconds"], epochs)
        yield side


def crfsuite_side(task, rounds, between_epochs):
    """Trains CRFsuite, and lets the other sides take their turn after each of its last epochs."""
    peer = crfsuite.Crfsuite(task)
    epochs = crfsuite.PERCEPTRON[1]["max_iterations"]
    countdown = iter(range(epochs, 0, -1))

    def call(command):
        start = perf_counter()
        labels = peer.labels()
        return labels if command == "answers" else {"seconds": perf_counter() - start}

    def after_epoch(seconds):
        if next(countdown) <= rounds:
            side.add("learn", seconds)
            between_epochs()

    side = Side(f"CRFsuite, perceptron, {epochs} epochs", call, task, ["labels"])
    peer.fit(crfsuite.PERCEPTRON, after_epoch)
    return side


def measure(bench, task, rounds, stack):
    """Our sides, and the peers with CRFsuite first."""
    warm_up, turn = bench.size(1, 0.01), bench.size(0.2, 0.001)
    ours, peers = our_sides(bench, task, stack), []
    for side in ours:
        for work in ["learn", *WORKS]:
            side.repeat(work, warm_up)

    def learn():
        for side in ours:
            side.add("learn", *side.repeat("learn", turn))

    if bench.peers:
        peers = [crfsuite_side(task, rounds, learn), *(jvm_peers(bench, task, stack) if task.template else [])]
        for side in peers:
            side.repeat("labels", warm_up)
    else:
        for _ in range(rounds):
            learn()
    for _ in range(rounds):
        for work in ("labels", "predict"):
            for side in ours + peers:
                if work in side.works:
                    side.add(work, *side.repeat(work, turn))
    return ours, peers


def run(bench, result):
    rounds = bench.size(7 if bench.peers else 3, 2)
    allocation = []
    for corpus in ("conll2000", "snips"):
        task, rows = corpora.load(bench, corpus), []
        with ExitStack() as stack:
            ours, peers = measure(bench, task, rounds, stack)
            for side in ours + peers:
                rows.append([side.name, f"{side.f1():.2f}"])
                for work, title in WORKS.items():
                    base = peers[0].speeds["learn" if work == "learn" else "labels"] if peers else []
                    plotted = f"{title}, {corpus}, perceptron / CRFsuite" if side is ours[0] else None
                    rows[-1] += [spread(side.speeds[work], 1e-3),
                                 NOTHING if side in peers[:1] else result.ratio(side.speeds[work], base, plotted)]
        header = ["System", "F1", *(cell for title in WORKS.values() for cell in (title, "×"))]
        result.table(f"core-{corpus}", header, rows, NOTE.format(rounds=rounds) + (JVM_NOTE if peers[1:] else ""))
        allocation += [[f"{corpus}, {side.name}", *(number(side.allocation[work]) for work in WORKS)]
                       for side in ours[:2]]
    result.table("allocation", ["Bytes allocated per token", *WORKS.values()], allocation,
                 "Warm, without the input itself. Learning includes the rows of a new model.")
