"""A model that is left running: a poisoned feed, the memory budget, and strings that never repeat."""
import json
import random
import uuid

import corpora
from bench import MEASUREMENTS, Failure, launcher, live_heap, set_options


class Live:
    """The commands, on a running service."""

    def __init__(self, bench, address):
        self.bench, self.address = bench, address

    def __call__(self, *arguments):
        return self.bench.tagstream(*arguments, "--bootstrap-servers", self.address)

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def send(self, records, *options):
        return self("send", self.bench.write(records), "--wait", *options)


def service(bench, settings):
    return launcher("run", "--kafka-port", 0, "--data-dir", bench.directory(), *set_options(settings))


def save(bench, name, draw):
    from matplotlib.figure import Figure  # Slow to import.

    figure = Figure(figsize=(7, 3.6), layout="constrained")
    draw(figure.subplots())
    if bench.peers and not bench.quick:
        figure.savefig(MEASUREMENTS / name, dpi=110)


def poison(bench, result):
    task, trusted = corpora.load(bench, "snips"), corpora.read(bench, "snips/dev.conll")
    half, labels = len(task.train) // 2, sorted({label[2:] for record in task.train for label in record["labels"]} - {""})
    wrong = dict(zip(labels, labels[1:] + labels[:1]))
    bad = [record | {"labels": [label[:2] + wrong.get(label[2:], "") for label in record["labels"]]}
           for record in task.train[half:half + bench.size(1_000, 40)]]
    test = bench.write(task.test)
    clean = json.loads(bench.tagstream("model", "show", "--json", "--model-file", bench.train(bench.write(task.train), {})))
    rows = []
    with bench.server(service(bench, {"models.gated.gate": bench.write(trusted)})) as address:
        live = Live(bench, address)
        for name in ("open", "gated"):
            model = "--model", name
            live.send(task.train[:half], *model)
            good, before = live.json("model", "show", *model), live.json("eval", test, *model)["f1"]
            if good["examples"] != half:
                raise Failure("the gate holds clean examples back")
            live.send(bad, *model)
            poisoned, during = live.json("model", "show", *model), live.json("eval", test, *model)["f1"]
            live("model", "rollback", "--to", good["version"], *model)
            restored = live.json("model", "show", *model)["checksum"] == good["checksum"]
            live.send(task.train[half:], *model)
            unharmed = live.json("model", "show", *model)["checksum"] == clean["checksum"]
            if not (restored and unharmed):
                raise Failure(f"the rollback of model {name} did not undo the poison")
            rows.append(["On" if name == "gated" else "Off", f"{100 * before:.2f}", f"{100 * during:.2f}",
                         f"{poisoned['examples'] - good['examples']:,}"])
        versions = live.json("model", "versions", *model)
    result.table("poison", ["Gate", "Served F1 before", "Served F1 after the poison", "Poisoned examples served"], rows,
                 f"Half of `snips` train, then {len(bad):,} examples with every slot type changed for another, through "
                 "a broker. The gate's examples are the dev split, and F1 is on test. Both models are then rolled back "
                 "and sent the other half. The run fails unless the rollback restores the checksum, and the final "
                 "checksum is that of offline training without the poison.")

    def draw(axes):
        numbers, served = [version["version"] for version in versions], []
        for version in versions:
            served.append(served[-1] if version["held"] else 100 * version["trustedScore"])
        axes.plot(numbers, [100 * version["trustedScore"] for version in versions], ".-", color="C3", label="Learned")
        axes.plot(numbers, served, color="C0", label="Served")
        axes.axvline(next(version["version"] for version in versions if version["cause"].startswith("rollback")),
                     color="grey", linestyle=":", label="Rollback")
        axes.set(xlabel="Version", ylabel="F1 on the trusted examples")
        axes.legend()

    save(bench, "poison.png", draw)


def budget(bench, result):
    sizes, rows = (1_000_000, 128, 32, 8, 2), []
    for name in ("conll2000", "snips", "ud-ewt"):
        task = corpora.load(bench, name)
        train, test = bench.write(task.train), bench.write(task.test)
        rows.append([name])
        for size in sizes:
            model = "--model-file", bench.train(train, task.settings | {"memory": size})
            score = json.loads(bench.tagstream("eval", test, "--json", *model))["f1"]
            features = json.loads(bench.tagstream("model", "show", "--json", *model))["features"]
            rows[-1].append(f"{100 * score:.2f} ({features / 1000:.0f})")
    result.table("budget", ["`memory`", "No bound", *sizes[1:]], rows,
                 "Test F1 after one pass with every other default, and in brackets the thousands of features left.")


def flood(bench, result):
    steps, length, count = 10, 20, bench.size(50_000, 100)
    draws, heaps, features = random.Random(1), [], []

    def example():
        labels = draws.choices(["O", "B-x"], [19, 1], k=length)
        return {"tokens": [uuid.UUID(int=draws.getrandbits(128)).hex[:10] for _ in labels], "labels": labels}

    with bench._process(service(bench, {}), "512m") as (process, read_line):
        live = Live(bench, read_line().split()[-1])
        for _ in range(steps):
            live.send(example() for _ in range(count))
            heaps.append(live_heap(process.pid))
            features.append(live.json("model", "show")["features"])
    tokens = [step * count * length for step in range(1, steps + 1)]
    result.table("flood", ["Tokens learned", "Features", "Live heap, MB"],
                 [[f"{tokens[i]:,}", f"{features[i]:,}", f"{heaps[i]:.0f}"] for i in (0, 1, 4, steps - 1)],
                 f"Examples of {length} random tokens with random labels, to `run` with its embedded broker and every "
                 "default, in a heap of 512 MB. The heap is measured after a full collection.")

    def draw(axes):
        axes.plot([count / 1e6 for count in tokens], heaps, ".-")
        axes.set(xlabel="Millions of tokens learned", ylabel="Live heap, MB", ylim=(0, 512))

    save(bench, "flood.png", draw)
