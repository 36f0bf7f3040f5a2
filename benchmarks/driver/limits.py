"""Input at each limit and past it, under a cap on heap and time."""
import gzip
import json
import subprocess
import uuid
from time import perf_counter

from confluent_kafka import Consumer, Producer
from fastavro.schema import fingerprint, load_schema, to_parsing_canonical_form

from bench import ROOT, Failure, environment, launcher

HEAP, SECONDS = "512m", 60
RECORD_BYTES = 8 << 20
WIDE = {"model": "wide"}


def words(count, labels=None):
    record = {"tokens": [f"w{i}" for i in range(count)]}
    return record | ({"labels": [f"L{i % labels}" for i in range(count)]} if labels else {})


def tags(count):
    return {"tags": [f"T{i}" for i in range(count)]}


def web(count):
    """Each of 10,000 items has edges to the next few."""
    return {"edges": [{"from": i % 10_000, "to": (i + 1 + i // 10_000) % 10_000} for i in range(count)]}


def wide_item(count):
    return {"features": [{f"{i:x}": 1 for i in range(count)}], "labels": ["L0"]}


def columns(count):
    return words(5_000) | {"columns": [["c"] * 5_000] * count}


def nested(depth):
    return b'{"text":"a","other":' + b"[" * depth + b"]" * depth + b"}"


def padded(size):
    return {"text": "a", "other": "x" * (size - 200)}


def claimed_length():
    """An Avro request whose first string claims two gigabytes."""
    form = to_parsing_canonical_form(load_schema(str(ROOT / "schemas/request.avsc")))
    return b"\xc3\x01" + bytes.fromhex(fingerprint(form, "CRC-64-AVRO")) + b"\x02\xee\xff\xff\xff\x0f"


# What is tried, its topic, a record within the limit, one past it, and a word of the refusal.
RECORDS = [
    ("Bytes in a record", "requests", padded(RECORD_BYTES), padded(RECORD_BYTES + 1000), "bytes"),
    ("Items", "requests", words(100_000), words(100_001), "items"),
    ("Features in an example", "examples", words(30_000, 20), words(60_000, 20), "features"),
    ("Features on one item", "examples", wide_item(800_000), None, None),
    ("Labels", "examples", words(1_000, 1_000), words(1_001, 1_001), "labels"),
    ("Tags, on a text of 20,000 words", "examples", words(20_000) | tags(1_000), words(1) | tags(1_001), "1,000"),
    ("Edges", "examples", words(10_000, 2) | web(100_000), words(10_000, 2) | web(100_001), "edges"),
    ("`nbest`", "requests", words(1_000) | {"nbest": 1_000}, words(10) | {"nbest": 1_001}, "nbest"),
    ("`samples`", "requests", words(1_000) | {"samples": 1_000}, words(1_001) | {"samples": 1_000}, "samples"),
    ("`marginals`", "requests", words(5_000) | {"marginals": True}, words(60_000) | {"marginals": True}, "marginals"),
    ("`explain`", "requests", words(2_000) | {"explain": True}, words(10_001) | {"explain": True}, "explain"),
    ("Columns", "requests", columns(100), columns(101), "columns"),
    ("Items times labels, at 1,000 labels", "requests", words(5_000) | WIDE, words(5_001) | WIDE, "lattice"),
    ("JSON nesting", "requests", nested(63), nested(1_000_000), "nesting"),
    ("A length claimed in Avro", "requests", None, claimed_length(), "damaged"),
]


class Topics:
    def __init__(self, bench, address):
        self.bench, self.address = bench, address
        large = {"bootstrap.servers": address, "message.max.bytes": 2 * RECORD_BYTES}
        self.producer = Producer(large)
        self.consumer = Consumer(large | {"group.id": "limits", "auto.offset.reset": "earliest"})
        self.consumer.subscribe(["tagstream.predictions", "tagstream.metrics", "tagstream.dead-letters"])

    def answer(self, topic, record):
        """The seconds until a record has been taken, and the cause if it was refused."""
        key = uuid.uuid4().hex
        if topic == "examples":
            record = record | {"model": key}
        start = perf_counter()
        self.producer.produce(f"tagstream.{topic}", key=key,
                              value=record if isinstance(record, bytes) else json.dumps(record, separators=(",", ":")))
        while (message := self.consumer.poll(max(0, start + SECONDS - perf_counter()))) is not None:
            if message.key() == key.encode():
                seconds = perf_counter() - start
                if message.topic().endswith("dead-letters"):
                    return seconds, dict(message.headers())["__streams.errors.message"].decode()
                if topic == "examples":
                    self.bench.tagstream("model", "delete", "--model", key, "--bootstrap-servers", self.address)
                return seconds, json.loads(message.value()).get("error")
        raise Failure(f"no answer in {SECONDS} s")


def cell(name, outcome, wanted):
    seconds, cause = outcome
    if (cause is None) != (wanted is None) or wanted and wanted not in cause.lower():
        raise Failure(f"{name}: expected {wanted or 'no refusal'}, and got {cause}")
    return f"{seconds:.2f}"


def offline(*arguments):
    start = perf_counter()
    done = subprocess.run(launcher(*arguments), capture_output=True, text=True, env=environment(HEAP), timeout=SECONDS)
    return perf_counter() - start, done.stderr if done.returncode else None


def run(bench, result):
    rows, small = [], bench.write([words(20, 20)])
    with bench.server(launcher("run", "--kafka-port", 0, "--data-dir", bench.directory(), "--set", "max-models=3"), HEAP) as address:
        def send(model):
            return bench.tagstream("send", small, "--wait", "--model", model, "--bootstrap-servers", address)

        send("default")
        bench.tagstream("send", bench.write([words(100, 100) | {"labels": [f"L{100 * part + i}" for i in range(100)]}
                                             for part in range(10)]), "--wait", "--model", "wide", "--bootstrap-servers", address)
        topics = Topics(bench, address)
        topics.answer("requests", words(1))
        for name, topic, within, past, cause in RECORDS:
            rows.append([name, *(cell(name, topics.answer(topic, record), wanted) if record else "–"
                                 for record, wanted in ((within, None), (past, cause)))])
        send("third")
        rows.append(["Models", "–", cell("models", topics.answer("examples", words(2, 2)), "max-models")])
        topics.consumer.close()
    model, bomb, claim = bench.train(small, {}), bench.directory() / "bomb.jsonl.gz", bench.directory() / "model"
    with gzip.open(bomb, "wb") as out:
        out.writelines(b" " * (1 << 20) for _ in range(1_024))
    claim.write_bytes(model.read_bytes()[:20] + b"\x7f\xff\xff\xff")
    rows += [["A length claimed in a model file", "–", cell("claim", offline("model", "show", "--model-file", claim), "damaged")],
             ["A gigabyte of spaces in gzip", "–", cell("gzip", offline("tag", bomb, "--model-file", model), "expands")]]
    result.table("limits", ["Seconds", "At or near the limit", "Past it"], rows,
                 f"From producing a record to its reply, score or dead letter, on `run` with its embedded broker and the "
                 f"default learner; for the last two rows a whole command. The heap is {HEAP[:-1]} MB. The run fails if "
                 f"anything takes {SECONDS} s, or is wrongly accepted or wrongly refused.")
