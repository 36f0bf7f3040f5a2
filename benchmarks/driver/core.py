"""Learning and tagging on one thread, without Kafka. The sides take turns."""
from collections import defaultdict
from contextlib import ExitStack
from time import perf_counter

import attributes
import corpora
import crfsuite
import scoring
from bench import LAUNCHER_JVM, RELEASED_COMMIT, ROOT, assignments, java
from report import NOTHING, number, spread

# The serial collector does its work on the thread that is timed, and a warm heap takes no page faults.
JVM = ["-XX:+UseSerialGC", "-Xms768m", "-XX:+AlwaysPreTouch", *LAUNCHER_JVM]
PERCEPTRON = {"learner": "perceptron", "replay": 0}
# The class and the epochs.
JVM_PEERS = {"Tribuo, CRF": ("TribuoPeer", 3), "OpenNLP, perceptron": ("OpenNlpPeer", 10)}
WORKS = {"learn": "Learn", "labels": "Tag", "predict": "Tag live, with confidences"}
# A side is warm once so many turns in a row have not beaten its best by this factor.
SETTLED_TURNS, GAIN = 3, 1.03

NOTE = """Thousands of tokens/s on one thread, warm, by the wall clock: median (range) of {rounds} rounds in which \
the systems take turns. Each ratio is to CRFsuite in the same round. tagstream starts from new strings, so its time \
includes features and hashing, and its F1 is after one pass; its perceptron has no replay. It tags by fixed \
weights, or live: by a tagger's copy, built from a base and then a version for every 100 examples. CRFsuite learns from \
ready-made integers and tags from attribute strings already in its memory, labels only."""
CACHE_NOTE = """ Each of tagstream's passes over the test set is by a new version, whose cache has seen only the \
training set."""
PEERS_NOTE = """ The prototype is a perceptron for this template alone, with dense blocks in one array of fixed size. \
Tribuo and OpenNLP tag from ready-made attributes too. Their learning is one cold run divided by its epochs, without \
building the data set."""
RELEASED_NOTE = f"""Thousands of tokens/s on `snips` with every default, from the same rounds as the last table. The \
released commit, {RELEASED_COMMIT}, has no word vectors, and gives its confidences from fixed weights, where \
tagstream's are a live tagger's. Each of tagstream's passes over the test set is by a new version. Its cache is \
either empty or has seen only the training set, and hits are the share of the timed words that it held."""


class Side:
    """One row: a function that runs a worker's commands, and the samples so far."""

    def __init__(self, name, call, task, works, **arguments):
        self.name, self.call, self.task, self.works, self.arguments = name, call, task, works, arguments
        self.speeds = defaultdict(list)
        self.last_pass = {}

    def add(self, work, seconds):
        self.speeds[work].append(self.tokens(work) / seconds)

    def tokens(self, work):
        return corpora.tokens(self.task.train if work == "learn" else self.task.test)

    def turn(self, work, at_least):
        """Makes passes for so many seconds, with their preparation, and gives the mean seconds of one."""
        end, seconds = perf_counter() + at_least, []
        while not seconds or perf_counter() < end:
            self.last_pass[work] = self.call(work, **self.arguments)
            seconds.append(self.last_pass[work]["seconds"])
        return sum(seconds) / len(seconds)

    def warm_up(self, work, turn):
        """Works until the JIT compiler has no more to give."""
        best, settled = float("inf"), 0
        while settled < SETTLED_TURNS:
            seconds = self.turn(work, turn)
            settled = 0 if GAIN * seconds < best else settled + 1
            best = min(best, seconds)

    def f1(self):
        return scoring.score(self.task.test, [{"labels": labels} for labels in self.call("answers")])


def worker_side(bench, task, stack, name, settings, options=(), home=None, root=ROOT):
    command = java("bench.Core", bench.write(task.train), bench.write(task.test),
                   *assignments(task.settings | settings), options=[*JVM, *options], home=home, root=root)
    call = stack.enter_context(bench.worker(command))
    # Only the default features have a cache, which must not have seen the text that is timed.
    arguments = {} if task.template else {"cache": "warm"}
    return Side(name + (f" ({call('platform')})" if options or home else ""), call, task, WORKS, **arguments)


def prototype_side(bench, task, stack):
    kernels = [f"-XX:CompileCommand=dontinline,*.BarePerceptron::{name}" for name in ("sumRows", "viterbiStep")]
    command = java("bench.Prototype", bench.write(task.train), bench.write(task.test), options=[*JVM, *kernels])
    return Side("Bare prototype, perceptron", stack.enter_context(bench.worker(command)), task, ["learn", "labels"])


def our_sides(bench, task, stack):
    """The perceptron, the default learner, and then the perceptron's variants and its prototype."""
    def side(name, *arguments):
        return worker_side(bench, task, stack, f"tagstream, {name}", *arguments)

    sides = [side("perceptron", PERCEPTRON), side("default learner", {})]
    if not task.template:
        return sides + [side("perceptron, CRFsuite's features", PERCEPTRON | {"features": "basic", "vectors": "none"})]
    if bench.peers:
        sides += [side("perceptron", PERCEPTRON, ["-Dtagstream.scalar=true"]), prototype_side(bench, task, stack)]
    return sides + [side("perceptron", PERCEPTRON, [], home) for home in bench.jdks]


def jvm_peers(bench, task, stack):
    extract = attributes.extractor(task)
    files = [bench.write({"attributes": extract(record), "labels": record["labels"]} for record in records)
             for records in (task.train, task.test)]
    for name, (main, epochs) in JVM_PEERS.items():
        call = stack.enter_context(bench.worker(java(f"bench.{main}", *files, options=JVM, peers=True)))
        side = Side(f"{name}, {epochs} epochs", call, task, ["labels"])
        side.add("learn", call("learn", epochs=epochs)["seconds"] / epochs)
        yield side


def crfsuite_side(task, rounds, between_epochs, clock=perf_counter):
    """Trains CRFsuite, and lets the other sides take their turn after each of its last epochs."""
    peer = crfsuite.Crfsuite(task, clock)
    epochs = crfsuite.PERCEPTRON[1]["max_iterations"]
    countdown = iter(range(epochs, 0, -1))

    def call(command):
        start = clock()
        labels = peer.labels()
        return labels if command == "answers" else {"seconds": clock() - start}

    def after_epoch(seconds):
        if next(countdown) <= rounds:
            side.add("learn", seconds)
            between_epochs()

    side = Side(f"CRFsuite, perceptron, {epochs} epochs", call, task, ["labels"])
    peer.fit(crfsuite.PERCEPTRON, after_epoch)
    return side


def measure(bench, task, sides, rounds, stack):
    """Times these sides and the peers, and gives the peers with CRFsuite first."""
    turn, peers = bench.size(0.3, 0.001), []
    for side in sides:
        for work in side.works:
            side.warm_up(work, turn)

    def take_turns(work):
        for side in sides + peers:
            if work in side.works:
                side.add(work, side.turn(work, turn))

    if bench.peers:
        peers = [crfsuite_side(task, rounds, lambda: take_turns("learn")),
                 *(jvm_peers(bench, task, stack) if task.template else [])]
        for side in peers:
            side.warm_up("labels", turn)
    else:
        for _ in range(rounds):
            take_turns("learn")
    for _ in range(rounds):
        take_turns("labels")
        take_turns("predict")
    return peers


def against_crfsuite(result, corpus, ours, peers, note):
    rows = []
    for side in ours + peers:
        rows.append([side.name, f"{side.f1():.2f}"])
        for work, title in WORKS.items():
            base = peers[0].speeds["learn" if work == "learn" else "labels"] if peers else []
            plotted = f"{title}, {corpus}, perceptron / CRFsuite" if side is ours[0] else None
            rows[-1] += [spread(side.speeds[work], 1e-3),
                         NOTHING if side in peers[:1] else result.ratio(side.speeds[work], base, plotted)]
    header = ["System", "F1", *(cell for title in WORKS.values() for cell in (title, "×"))]
    result.table(f"core-{corpus}", header, rows, note + (PEERS_NOTE if peers[1:] else ""))


def against_released(result, warm, cold, released):
    def row(title, side, work):
        theirs, cost = released.speeds[work] if released else [], side.last_pass[work]
        return [title, spread(side.speeds[work], 1e-3), spread(theirs, 1e-3), result.ratio(side.speeds[work], theirs),
                f"{cost['hits'] / cost['words']:.1%}" if cost.get("words") else NOTHING]

    rows = [row("Learn", warm, "learn"),
            *(row(f"{WORKS[work]}{cache}", side, work)
              for work in cold.works for side, cache in ((warm, ""), (cold, ", empty cache"))),
            ["F1", f"{warm.f1():.2f}", f"{released.f1():.2f}" if released else NOTHING, NOTHING, NOTHING]]
    result.table("core-released", ["Work", "tagstream", "Released", "×", "Cache hits"], rows, RELEASED_NOTE)


def run(bench, result):
    rounds = bench.size(5 if bench.peers else 3, 2)
    note, allocation = NOTE.format(rounds=rounds), []
    for corpus in ("conll2000", "snips"):
        task = corpora.load(bench, corpus)
        with ExitStack() as stack:
            ours = our_sides(bench, task, stack)
            if task.template:
                against_crfsuite(result, corpus, ours, measure(bench, task, ours, rounds, stack), note)
            else:
                cold = Side("cold", ours[1].call, task, ["labels", "predict"], cache="empty")
                released = bench.released and worker_side(bench, task, stack, "released", {}, root=bench.released)
                peers = measure(bench, task, [*ours, cold, *([released] if released else [])], rounds, stack)
                against_crfsuite(result, corpus, ours, peers, note + CACHE_NOTE)
                against_released(result, ours[1], cold, released)
        allocation += [[f"{corpus}, {side.name}",
                        *(number(side.last_pass[work]["bytes"] / side.tokens(work)) for work in WORKS)]
                       for side in ours[:2]]
    result.table("allocation", ["Bytes allocated per token", *WORKS.values()], allocation,
                 "Warm, without the input itself. Learning includes the rows of a new model.")
