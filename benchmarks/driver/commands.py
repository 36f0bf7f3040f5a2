"""Whole processes: training, cold starts, and large files."""
import json
import os
import resource
from collections import defaultdict
from itertools import cycle, islice
from time import perf_counter, thread_time

import core
import corpora
import crfsuite
import vowpal
from bench import launcher
from report import NOTHING, number, spread

SMALL_HEAP_MB = 64
TEXT = "play some jazz by miles davis"


def timed(action, *arguments, **options):
    start = perf_counter()
    action(*arguments, **options)
    return perf_counter() - start


def train_time(bench, result):
    task, model = corpora.load(bench, "conll2000"), bench.scratch / "model"
    file = bench.write(task.train) if bench.quick else bench.data / "conll2000/train.txt"
    online = vowpal.VowpalWabbit(bench, task) if bench.peers else None
    ours, theirs, rounds = [], [], bench.size(5, 1)
    for _ in range(rounds):
        ours.append(timed(bench.tagstream, "train", file, "--template", task.template, "--out", model))
        theirs += [online.fit()] if online else []
    f1 = json.loads(bench.tagstream("eval", bench.write(task.test), "--model-file", model, "--json"))["f1"]
    rows = [["`tagstream train`, every default", f"{100 * f1:.2f}", spread(ours), NOTHING]]
    if online:
        batch = crfsuite.Crfsuite(task)
        once = [batch.fit(crfsuite.LBFGS)]
        rows += [["Vowpal Wabbit, one pass", f"{online.score():.2f}", spread(theirs),
                  result.ratio(theirs, ours, "train, conll2000, whole process / Vowpal Wabbit")],
                 ["CRFsuite, 100 L-BFGS iterations", f"{batch.score():.2f}", spread(once),
                  result.ratio(once, ours, "train, conll2000, whole process / CRFsuite's L-BFGS")]]
    result.table("train", ["conll2000", "F1", "Seconds", "tagstream's speed-up"], rows,
                 f"Wall time on any core, to the written model: median (range) of {rounds} rounds in which tagstream "
                 "and Vowpal Wabbit take turns. tagstream is a whole process, from the launcher and the corpus. Vowpal "
                 "Wabbit (`--search_task sequence -b 24 --search_rollout none`) is already loaded, and reads the "
                 "template's features from a file that was written beforehand. CRFsuite (c1 = c2 = 0.1, one thread) "
                 "runs once, afterwards, from ready-made attributes.")


def cold_start(bench, result):
    examples = corpora.load(bench, "snips-text").train[:1000]
    file, one = bench.write(examples), bench.write(examples[:1])
    model, seconds = bench.train(file, {}), defaultdict(list)
    repeats = bench.size(3, 1)

    def command(name, *arguments):
        seconds[name].append(timed(bench.tagstream, *arguments))

    for _ in range(repeats):
        command("`--version`", "--version")
        command("`tag --text`, model file", "tag", "--text", TEXT, "--model-file", model)
        command("`model show`, model file", "model", "show", "--model-file", model)
        run = launcher("run", "--kafka-port", 0, "--data-dir", bench.directory())
        start = perf_counter()
        with bench.server(run) as address:
            seconds["`run` to ready, fresh"].append(perf_counter() - start)
            online = ["--bootstrap-servers", address]
            bench.tagstream("model", "import", model, *online)
            command("`tag --text`, online", "tag", "--text", TEXT, *online)
            command("`model show`, online", "model", "show", *online)
            command("`send --wait`, one example", "send", one, "--wait", *online)
        start = perf_counter()
        with bench.server(run):
            seconds["`run` to ready, restarted"].append(perf_counter() - start)
    result.table("cold-start", ["Command", "Seconds"], [[name, spread(times)] for name, times in seconds.items()],
                 f"Wall time through the launcher, median (range) of {repeats}. The model has learned "
                 f"{len(examples):,} examples of snips-text. `run` includes its embedded broker.")


def children_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def large_file(bench, result):
    task = corpora.load(bench, "conll2000")
    in_small_heap(bench, result, task, bench.size(200_000, 2_000))
    by_cpu_time(bench, result, task, bench.size(500_000, 2_000))


def in_small_heap(bench, result, task, count):
    model = bench.train(bench.write(task.train[:500]), task.settings)
    records = list(islice(cycle(task.test), count))
    file, output = bench.write({"id": str(i), **record} for i, record in enumerate(records)), bench.scratch / "output"

    def row(command):
        cpu = children_cpu_seconds()
        with output.open("w") as out:
            wall = timed(bench.tagstream, command, file, "--model-file", model, heap=f"{SMALL_HEAP_MB}m", out=out)
        cores = (children_cpu_seconds() - cpu) / wall
        return [f"`{command}`", number(wall), number(corpora.tokens(records) / wall), f"{cores:.1f} of {os.cpu_count()}"]

    tag = row("tag")
    with output.open(encoding="utf-8") as lines:
        kept = [json.loads(line)["id"] for line in lines] == list(map(str, range(count)))
    result.table("large-file", ["Command", "Seconds", "Tokens/s", "Cores used", "Order kept"],
                 [[*tag, "yes" if kept else "NO"], [*row("eval"), NOTHING]],
                 f"One whole process each, in a heap of {SMALL_HEAP_MB} MB, on {count:,} sentences of conll2000 "
                 f"({number(file.stat().st_size / 1e6)} MB of JSON Lines). Cores used is CPU time over wall time.")


def by_cpu_time(bench, result, task, count):
    rounds, speeds = bench.size(3, 1), defaultdict(list)
    model = bench.train(bench.write(task.train), task.settings)

    def repeated(records):
        """The tokens of so many sentences, and a file of them in each format."""
        records = list(islice(cycle(records), count))
        columns = bench.directory() / "corpus.conll"
        with columns.open("w") as out:
            out.writelines(map(corpora.as_conll, records))
        return corpora.tokens(records), {"CoNLL": columns, "JSON Lines": bench.write(records)}

    def take_turn(title, corpus, command, *options):
        tokens, files = corpus
        for name, file in files.items():
            before = children_cpu_seconds()
            bench.tagstream(command, file, *options)
            speeds[title, name, command].append(tokens / (children_cpu_seconds() - before))

    train, test = repeated(task.train), repeated(task.test)

    def learn():
        take_turn("`train --learner perceptron`", train, "train", "--learner", "perceptron", "--template",
                  task.template, "--out", bench.scratch / "model")

    peer = core.crfsuite_side(task, rounds, learn, thread_time) if bench.peers else None
    for _ in range(rounds):
        if peer:
            peer.add("labels", peer.turn("labels", bench.size(1, 0.001)))
        else:
            learn()
        take_turn("`eval --json`", test, "eval", "--model-file", model, "--json")
        take_turn("`eval`, with its table of thresholds", test, "eval", "--model-file", model)
    rows = []
    for (title, name, command), ours in speeds.items():
        theirs = peer.speeds["learn" if command == "train" else "labels"] if peer else []
        rows.append([title, name, spread(ours, 1e-3), spread(theirs, 1e-3), result.ratio(ours, theirs)])
    result.table("large-file-cpu", ["Command", "File", "tagstream", "CRFsuite", "×"], rows,
                 f"Thousands of tokens per second of CPU time: median (range) of {rounds} rounds in which the two take "
                 f"turns. tagstream is a whole process on {count:,} sentences, which repeat the training or the test "
                 "set of conll2000. Its time is that of all threads, with the JVM's start, compiler and collector, "
                 "and the reading and writing of files. CRFsuite is one thread that reads nothing: beside `train`, an "
                 "epoch of its perceptron on ready-made integers; beside `eval`, its tagging from attribute strings in "
                 "memory, without scoring. The table of thresholds takes the probability of every label.")
