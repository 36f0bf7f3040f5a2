"""The example store: finding wrong labels, unlearning a source, the speed of a rebuild, and comparing challengers."""
import json
import random
from contextlib import closing
from time import perf_counter

import corpora
from bench import LAUNCHER_JVM, Failure, java, set_options
from instances import Instance
from report import spread

WRONG_SHARE = 0.05


def mislabel(records, seed):
    """Gives one span of some records another type. Returns the records, and the places of those."""
    chance = random.Random(seed)
    types = sorted({span["label"] for record in records for span in record["spans"]})
    wrong = set(chance.sample([i for i, record in enumerate(records) if record["spans"]], round(WRONG_SHARE * len(records))))
    records = json.loads(json.dumps(records))
    for place in sorted(wrong):
        span = chance.choice(records[place]["spans"])
        span["label"] = chance.choice([other for other in types if other != span["label"]])
    return records, wrong


def check(bench, result, command, task):
    records, wrong = mislabel(task.train, 1)
    command("send", bench.write({"id": str(i), "correction": False, **record} for i, record in enumerate(records)),
            "--model", "noisy", "--wait")
    start = perf_counter()
    listed = [int(json.loads(line)["id"])
              for line in command("examples", "check", "--model", "noisy", "--json", "--limit", 1000).splitlines()]
    seconds = perf_counter() - start
    result.table("examples-check", ["The first", "Of those, mislabelled", "Of all mislabelled, listed"],
                 [[count, f"{found / count:.1%}", f"{found / len(wrong):.1%}"]
                  for count in (200, len(wrong)) for found in [len(wrong.intersection(listed[:count]))]],
                 f"`examples check` on the {len(records):,} training examples of `snips-text`, of which {len(wrong)} had one "
                 f"span's type replaced at random. It took {seconds:.0f} s.")


def unlearn(bench, result, command, task):
    good = task.train[:bench.size(600, 60)]
    bad = [{**record, "spans": [], "source": "bad"} for record in task.train[-len(good) // 3:]]
    mixed, test = good + bad, bench.write(task.test)
    random.Random(1).shuffle(mixed)

    def row(title):
        return [title, f"{100 * json.loads(command('eval', test, '--model', 'mixed', '--json'))['f1']:.1f}"]

    command("send", bench.write(mixed), "--model", "mixed", "--wait")
    rows = [row("With the bad source")]
    command("model", "rebuild", "--model", "mixed", "--without-source", "bad")
    require_equal(command, "mixed", bench, bench.train(bench.write(r for r in mixed if "source" not in r), {}))
    result.table("examples-unlearn", ["Model", "Test F1"], [*rows, row("After `model rebuild --without-source`")],
                 f"{len(good)} examples of `snips-text`, shuffled with {len(bad)} that have lost their spans. The rebuilt "
                 "model has the checksum of one that never saw those.")


def require_equal(command, model, bench, file):
    offline = json.loads(bench.tagstream("model", "show", "--model-file", file, "--json"))["checksum"]
    if json.loads(command("model", "show", "--model", model, "--json"))["checksum"] != offline:
        raise Failure(f"the rebuilt model {model} differs from offline training")


def speed(bench, result, command, task):
    rows, repeats = [], bench.size(3, 1)
    for name, copies, settings in (("crf", 4, {}), ("perceptron", 16, {"learner": "perceptron", "vectors": "none"})):
        command("model", "create", "--model", name, *set_options(settings))
        command("send", bench.write(task.train * copies), "--model", name, "--wait")
        export = bench.directory() / "export.jsonl"
        start = perf_counter()
        export.write_text(command("examples", "export", "--model", name), "utf-8")
        exported, offline, live = perf_counter() - start, [], []
        for _ in range(repeats):
            start = perf_counter()
            model = bench.train(export, settings)
            offline.append(perf_counter() - start)
            start = perf_counter()
            command("model", "rebuild", "--model", name)
            live.append(perf_counter() - start)
            require_equal(command, name, bench, model)
        rows.append([", ".join(f"`{key}={value}`" for key, value in settings.items()) or "Defaults",
                     f"{copies * len(task.train):,}", spread([exported]), spread(offline), spread(live),
                     result.ratio(offline, live)])
    result.table("examples-speed", ["Settings", "Examples", "Export, s", "`train`, s", "`model rebuild`, s", "Speed, ×"],
                 rows, "Copies of `snips-text`. Whole commands, taking turns, with the embedded broker on the same cores; "
                 f"the rebuild returns once it is served. Their checksums are equal. Median (range) of {repeats}.")


def run(bench, result):
    task = corpora.load(bench, "snips-text")
    with closing(Instance(bench, "1g", {"kafka-port": 0, "http-port": "off"})) as instance:
        address = instance.ready()
        for part in (unlearn, check, speed):
            part(bench, result, lambda *words: bench.tagstream(*words, "--bootstrap-servers", address), task)


def challengers(bench, result):
    corpus = bench.write(corpora.load(bench, "snips-text").train)
    kept, counts, rows = bench.size(300, 20), bench.size([30, 200, 1_000], [10, 20, 40]), []
    with bench.worker(java("bench.Challenge", corpus, options=LAUNCHER_JVM)) as call:
        for title, vectors, runs in (("Equal: another seed", "english", 150), ("Worse: no vectors", "none", 20)):
            runs = bench.size(runs, 2)
            intervals = [call("intervals", seed=seed, vectors=vectors, kept=kept, counts=counts) for seed in range(runs)]
            rows.append([title, runs, *(f"{sum(low > 0 or high < 0 for low, high in column) / runs:.1%}"
                                        for column in zip(*intervals))])
    result.table("challengers", ["Challenger", "Runs", *(f"After {count:,}" for count in counts)], rows,
                 "The share of runs in which the interval leaves out 0. Each run shuffles `snips-text` by its seed. Both "
                 f"default models learn {kept} examples, and are then scored on each new one before they learn it.")
