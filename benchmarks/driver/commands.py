"""Whole processes: training, cold starts, and a file larger than the heap."""
import json
import os
import resource
from collections import defaultdict
from itertools import cycle, islice
from time import perf_counter

import corpora
import crfsuite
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

    def train():
        return [timed(bench.tagstream, "train", file, "--template", task.template, "--out", model)
                for _ in range(bench.size(2, 1))]

    ours, theirs, rows = train(), [], []
    if bench.peers:
        peer = crfsuite.Crfsuite(task)
        theirs = [peer.fit(crfsuite.LBFGS)]
        rows = [["CRFsuite, 100 L-BFGS iterations", f"{peer.score():.2f}", spread(theirs), NOTHING]]
    ours += train()
    f1 = json.loads(bench.tagstream("eval", bench.write(task.test), "--model-file", model, "--json"))["f1"]
    ratio = result.ratio(theirs, ours, "train, conll2000, whole process / CRFsuite's L-BFGS")
    result.table("train", ["conll2000", "F1", "Seconds", "Speed-up"],
                 [["`tagstream train`, every default", f"{100 * f1:.2f}", spread(ours), ratio], *rows],
                 f"Wall time. tagstream: median (range) of {len(ours)} whole processes, from the launcher to the "
                 "written model, on any core. CRFsuite (c1 = c2 = 0.1, one thread) runs once, between them, from "
                 "ready-made attributes to the written model.")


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
    task, count = corpora.load(bench, "conll2000"), bench.size(200_000, 2_000)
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
