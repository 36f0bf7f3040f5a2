"""Event streams through a broker: accuracy by lag, and many live keys in a small heap."""
import json
import re
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path
from time import perf_counter, sleep

import confluent_kafka as kafka

import corpora
from bench import MEASUREMENTS, PATIENCE_SECONDS, Failure, java_binary, launcher, set_options
from report import number

HEAP = "512m"
DEFAULT_LAG, WHOLE = 8, 10_000
EXAMPLE_LENGTH = 30
# Enough for every key to fill its context.
ROUNDS = 10
MINUTE, DAY = 60_000, 86_400_000
# February 2015, when the readings were taken.
START = 1_423_000_000_000


class Service:
    """A running service, as an outside program sees it."""

    def __init__(self, bench, address, prefix, directory):
        self.bench, self.address, self.prefix, self.directory = bench, address, prefix, directory

    def command(self, *arguments):
        return self.bench.tagstream(*arguments, "--bootstrap-servers", self.address, "--prefix", self.prefix)

    def send(self, events):
        producer = kafka.Producer({"bootstrap.servers": self.address, "enable.idempotence": True,
                                   "queue.buffering.max.messages": 0, "log_level": 3})
        for key, event in events:
            producer.produce(f"{self.prefix}.events", json.dumps(event), key)
        if producer.flush(PATIENCE_SECONDS):
            raise Failure("the broker did not take all events")

    def tagged(self, keys, count):
        """The first tagged events whose keys start so, each after its key."""
        with closing(kafka.Consumer({"bootstrap.servers": self.address, "group.id": "outside", "log_level": 3,
                                     "enable.auto.commit": False})) as consumer:
            consumer.assign([kafka.TopicPartition(f"{self.prefix}.tagged-events", 0, 0)])
            while count:
                record = consumer.poll(PATIENCE_SECONDS)
                if record is None:
                    raise Failure(f"{count} events were never tagged")
                if record.key().startswith(keys):
                    count -= 1
                    yield record.key(), json.loads(record.value())

    def train(self, readings):
        self.send(("train", {"timestamp": START + i * MINUTE, "features": features, "label": label})
                  for i, (features, label) in enumerate(readings))
        # A gap ends the session, and with it the last example.
        self.send([("train", {"timestamp": START + len(readings) * MINUTE + DAY, "features": readings[0][0]})])
        # The examples are committed with these; asking before would only take the service's cores.
        list(self.tagged(b"train", len(readings)))
        deadline = perf_counter() + PATIENCE_SECONDS
        while self.examples() * EXAMPLE_LENGTH < len(readings):
            if perf_counter() > deadline:
                raise Failure("the labelled events were never learned")
            sleep(0.5)

    def examples(self):
        return sum(model["examples"] for model in json.loads(self.command("model", "list", "--json")))

    def memory(self):
        """Megabytes of heap in use after a collection, and of the process's greatest resident size."""
        def jcmd(*arguments):
            return subprocess.run([java_binary().removesuffix("java") + "jcmd", *arguments],
                                  capture_output=True, text=True, check=True).stdout

        pid = next(line.split()[0] for line in jcmd("-l").splitlines() if str(self.directory) in line)
        jcmd(pid, "GC.run")
        heap = re.search(r"used (\d+)K", jcmd(pid, "GC.heap_info"))[1]
        resident = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]
        return int(heap) / 1024, int(resident) / 1024


@contextmanager
def trained(bench, address, prefix, settings, readings):
    directory = bench.directory()
    settings = settings | {"bootstrap-servers": address, "prefix": prefix, "partitions": 1, "data-dir": directory}
    with bench.server(launcher("run", *set_options(settings)), HEAP):
        service = Service(bench, address, prefix, directory)
        service.train(readings)
        yield service


def flatten(records):
    return [reading for record in records for reading in zip(record["features"], record["labels"])]


def agreement(labels, others):
    return 100 * sum(one == other for one, other in zip(labels, others, strict=True)) / len(labels)


def tag(service, readings):
    service.send(("test", {"timestamp": START + 10 * DAY + i * MINUTE, "features": features})
                 for i, (features, _) in enumerate(readings))
    return [event["label"] for _, event in service.tagged(b"test", len(readings))]


def viterbi(bench, service, readings):
    request = bench.write([{"features": [features for features, _ in readings]}])
    return json.loads(service.command("tag", request))["labels"]


def many_keys(service, readings, keys, rounds):
    """A row of figures for keys that take turns, so that every session stays live."""
    start = perf_counter()
    service.send((f"sensor-{key}", {"timestamp": START + 20 * DAY + turn * MINUTE,
                                    "features": readings[(key + turn) % len(readings)][0]})
                 for turn in range(rounds) for key in range(keys))
    counts = {}
    for key, event in service.tagged(b"sensor", keys * rounds):
        if event["status"] != "ok" or event["index"] != counts.get(key, 0):
            raise Failure(f"{key} got {event} after {counts.get(key, 0)} events")
        counts[key] = event["index"] + 1
    speed = keys * rounds / (perf_counter() - start)
    return [f"{keys:,}", f"{keys * rounds:,}", number(speed), *map(number, service.memory())]


def run(bench, result):
    task = corpora.load(bench, "occupancy")
    train, test = flatten(task.train), flatten(task.test)
    gold = [label for _, label in test]
    labels, rows = {}, []
    with bench.server(launcher("broker", "--kafka-port", 0, "--data-dir", bench.directory())) as address:
        for lag in bench.size([DEFAULT_LAG, 0, 1, 2, 4, 16, WHOLE], [DEFAULT_LAG, WHOLE]):
            with trained(bench, address, f"lag{lag}", {} if lag == DEFAULT_LAG else {"event-lag": lag}, train) as service:
                labels[lag] = tag(service, test)
                if lag == DEFAULT_LAG:
                    plain = viterbi(bench, service, test)
                    rows.append(many_keys(service, test, bench.size(100_000, 100), ROUNDS))
    labels = dict(sorted(labels.items()))
    accuracy = {lag: agreement(given, gold) for lag, given in labels.items()}
    result.figures = {"accuracy": accuracy, "viterbi": agreement(plain, gold)}
    result.table("events-accuracy", ["Lag", "Accuracy", "Labels equal to plain Viterbi's, %"],
                 [[f"{lag:,}{' (default)' if lag == DEFAULT_LAG else ''}", f"{accuracy[lag]:.2f}",
                   f"{agreement(given, plain):.2f}"] for lag, given in labels.items()],
                 f"`occupancy`, one reading a record, with the other settings at their defaults. The model learns from "
                 f"{len(train):,} labelled events, and then tags the {len(test):,} test readings as one session. Plain "
                 "Viterbi is the same model's answer to one request that holds them all.")
    result.table("events-keys", ["Live keys", "Events", "Events/s", "Heap in use, MB", "Peak resident, MB"], rows,
                 f"Defaults, JSON, one partition, and `-Xmx{HEAP}` for a process that runs every role. The keys take "
                 "turns with `occupancy` readings, and each one's indices are checked. One run, timed from the first "
                 "event sent to the last one read, with the final flush; the broker and the client share the cores. "
                 "The heap is measured after a collection, with every session still open.")
    if bench.peers:
        plot(accuracy, result.figures["viterbi"], (bench.results if bench.quick else MEASUREMENTS) / "events.png")


def plot(accuracy, plain, file):
    from matplotlib.figure import Figure  # Slow to import.

    figure = Figure(figsize=(7, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.plot([f"{lag:,}" for lag in accuracy], list(accuracy.values()), "o-", label="One reading a record")
    axes.axhline(plain, color="grey", linestyle="--", linewidth=1, label="Plain Viterbi")
    axes.set(xlabel="Lag, in events", ylabel="Accuracy on occupancy, %")
    axes.legend()
    figure.savefig(file, dpi=110)
