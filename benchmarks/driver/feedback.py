"""What labelling only the review topic's picks achieves, and what remembering requests costs."""
import json
import sys
import uuid
from statistics import mean

from confluent_kafka import Consumer, Producer

import corpora
from bench import MEASUREMENTS, PATIENCE_SECONDS, Failure, java, launcher, live_heap

PER_SECOND = 10


def review(bench, result):
    task = corpora.load(bench, "snips")
    total, size, seeds = len(task.train), bench.size(100, 10), bench.size(5, 1)
    with bench.worker(java("bench.Review")) as worker:
        def stream(**picking):
            return worker("stream", train=train, test=test, round=size, every=5 * size, **picking)

        train, test = str(bench.write(task.train)), str(bench.write(task.test))
        picked = stream(apart_ms=1000 // PER_SECOND)
        chance = (picked[-1]["labelled"] - size) / (total - size)
        runs = {"Review's picks": [picked],
                "Random picks": [stream(chance=chance, seed=seed) for seed in range(seeds)],
                "Every sentence": [stream(chance=1, seed=0)]}
    curves = {name: [[mean(point[field] for point in points) for points in zip(*group)] for field in ("labelled", "f1")]
              for name, group in runs.items()}
    result.figures = curves
    result.table("review", ["Labelled", "Labels", "Share of the stream", "Test F1"],
                 [[name, f"{labels[-1]:,.0f}", f"{labels[-1] / total:.1%}", f"{f1[-1]:.2f}"]
                  for name, (labels, f1) in curves.items()],
                 f"`snips` train in file order at {PER_SECOND} requests a second of simulated time, through the "
                 f"service's picking rule with default settings. The first {size} sentences are all labelled, and "
                 f"count; after that labels come back every {size} requests. Random picks are the mean of {seeds} seeds.")
    if bench.peers:
        plot(curves, total, (bench.results if bench.quick else MEASUREMENTS) / "review.png")


def plot(curves, total, file):
    from matplotlib.figure import Figure  # Slow to import.

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name, (labels, f1) in curves.items():
        axes.plot([100 * count / total for count in labels], f1, ".-", label=name)
    full = curves["Every sentence"][1][-1]
    axes.axhspan(full - 1, full, color="0.9", label="Within 1 point of the full score")
    axes.set(xlabel="Labels used, as a percentage of snips train", ylabel="Test F1", xlim=(0, 101), ylim=(full - 14, full + 1))
    axes.legend(loc="lower right")
    file.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(file, dpi=110)


def remembering(bench, result):
    steps, requests, length = 5, bench.size(40_000, 100), 50
    rows = []
    with bench._process(launcher("run", "--kafka-port", 0, "--data-dir", bench.directory()), "512m") as (service, read_line):
        address = read_line().split()[-1]
        first = bench.write([{"tokens": ["a", "b"], "labels": ["O", "B-x"]}])
        bench.tagstream("send", first, "--wait", "--bootstrap-servers", address)
        producer = Producer({"bootstrap.servers": address, "queue.buffering.max.messages": 2 * requests})
        examples = Consumer({"bootstrap.servers": address, "group.id": "bench", "auto.offset.reset": "earliest"})
        examples.subscribe(["tagstream.examples"])
        for step in range(1, steps + 1):
            for _ in range(requests):
                name = uuid.uuid4().hex
                tokens = [f"{name[:12]}{i}" for i in range(length)]
                producer.produce("tagstream.requests", json.dumps({"id": name, "tokens": tokens}))
            producer.flush()
            # Accepting the last prediction makes an example only once all before it is remembered.
            producer.produce("tagstream.feedback", json.dumps({"id": name, "accept": True, "weight": 0}))
            producer.flush()
            await_example(examples, name)
            rows.append([f"{step * requests * length:,}", f"{live_heap(service.pid):.0f}"])
            print(*rows[-1], file=sys.stderr)
        examples.close()
    result.table("remembering", ["Tokens stored", "Live heap, MB"], rows,
                 f"Requests of {length} tokens, with ids and tokens that never repeat, to `run` with its embedded "
                 "broker in a heap of 512 MB. The heap is measured after a full collection.")


def await_example(examples, name):
    while (message := examples.poll(PATIENCE_SECONDS)) is not None:
        if name.encode() in (message.value() or b""):
            return
    raise Failure(f"feedback on {name} made no example")
