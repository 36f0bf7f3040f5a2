"""How a teacher's calls fall as its model learns. The teacher is a stand-in that answers from gold labels."""
import json
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from time import perf_counter, sleep

import confluent_kafka as kafka

import corpora
from bench import MEASUREMENTS, PATIENCE_SECONDS, Failure, launcher
from scoring import chunks

PER_SECOND = 80
DELAY_SECONDS = 0.02
NOISE = 0.1


class Run:
    """One topic, with a model, a teacher and a pipeline of its own."""

    def __init__(self, name, title, records, noise=0):
        self.name, self.title, self.records, self.noise = name, title, records, noise
        self.gold = {record["text"]: record["spans"] for record in records}
        self.labels = sorted({span["label"] for record in records for span in record["spans"]})
        self.asked, self.calls, self.sink = set(), 0, {}

    def answer(self, text):
        """A wrong span is left out, or has another label."""
        self.asked.add(text)
        self.calls += 1
        chance, spans = random.Random(text), []
        for span in self.gold[text]:
            label = span["label"]
            if chance.random() < self.noise:
                if chance.random() < 0.5:
                    continue
                label = chance.choice([other for other in self.labels if other != label])
            spans.append({"text": text[span["start"]:span["end"]], "label": label})
        return spans

    def asked_share(self, start, end):
        """A repeated text counts each time, though it is paid for once."""
        return sum(record["text"] in self.asked for record in self.records[start:end]) / (end - start)

    def right_share(self, start, end):
        return sum(self.sink[i] == span_set(self.records[i]) for i in range(start, end)) / (end - start)


def span_set(record):
    return {(span["start"], span["end"], span["label"]) for span in record["spans"]}


def with_spans(record):
    tokens = record["tokens"]
    starts = [sum(len(token) + 1 for token in tokens[:i]) for i in range(len(tokens) + 1)]
    return {"text": " ".join(tokens),
            "spans": [{"start": starts[start], "end": starts[end] - 1, "label": label}
                      for start, end, label in chunks(record["labels"])]}


def stand_in(runs):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            content = json.dumps({"spans": runs[request["model"]].answer(request["messages"][-1]["content"])})
            body = json.dumps({"choices": [{"message": {"content": content}, "finish_reason": "stop"}]}).encode()
            sleep(DELAY_SECONDS)
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *unused):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    server = Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def configuration(bench, runs, port):
    file = bench.directory() / "teachers.yaml"
    file.write_text(json.dumps({
        "teachers": {run.name: {"model": run.name, "url": f"http://127.0.0.1:{port}/v1", "llm": run.name,
                                "labels": {label: label for label in run.labels}, "calls-per-hour": 100_000}
                     for run in runs},
        "pipelines": {run.name: {"source": run.name, "model": run.name, "doubtful": {"ask": run.name}}
                      for run in runs}}))
    return file


def stream(address, runs):
    producer = kafka.Producer({"bootstrap.servers": address})
    start = perf_counter()
    for i in range(max(len(run.records) for run in runs)):
        sleep(max(0, start + i / PER_SECOND - perf_counter()))
        for run in runs:
            if i < len(run.records):
                producer.produce(run.name, run.records[i]["text"], str(i))
        producer.poll(0)
    producer.flush()
    sinks = {f"tagstream.{run.name}": run for run in runs}
    consumer = kafka.Consumer({"bootstrap.servers": address, "group.id": "bench", "auto.offset.reset": "earliest"})
    consumer.subscribe(list(sinks))
    while any(len(run.sink) < len(run.records) for run in runs):
        message = consumer.poll(PATIENCE_SECONDS)
        if message is None or message.error():
            raise Failure("some records have not reached a sink")
        sinks[message.topic()].sink[int(message.key())] = span_set(json.loads(message.value()))
    consumer.close()


def run(bench, result):
    task, step = corpora.load(bench, "snips-text"), bench.size(1_000, 10)
    old, new = ([with_spans(record) for record in corpora.read(bench, f"snips-drift/{domain}-train.conll")]
                for domain in ("old", "new"))
    later = old[4 * step:7 * step] + new[:step * 3 // 2]
    random.Random(0).shuffle(later)
    runs = [Run("right", "A teacher that is right", task.train[:8 * step]),
            Run("noisy", f"{NOISE:.0%} of its spans wrong", task.train[:8 * step], NOISE),
            Run("drift", f"A new domain from record {4 * step + 1:,}", old[:4 * step] + later[:4 * step])]
    server, test = stand_in({run.name: run for run in runs}), bench.write(task.test)
    with bench.server(launcher("run", "--kafka-port", 0, "--data-dir", bench.directory(),
                               "--config", configuration(bench, runs, server.server_port))) as address:
        stream(address, runs)
        f1 = {run.name: test_f1(bench, address, run.name, test) for run in runs[:2]}
    server.shutdown()
    result.table("teacher", ["Run", "Calls", "The model's test F1", f"Entirely right in the sink, last {2 * step:,}"],
                 [[run.title, f"{run.calls:,}", f1.get(run.name, "–"), f"{run.right_share(6 * step, 8 * step):.1%}"]
                  for run in runs],
                 f"{8 * step:,} records in each run, at {PER_SECOND} a second, to a pipeline with `doubtful.ask`. "
                 "There is no model at the start. Every setting has its default, but for a budget that is never "
                 f"reached. The stand-in answers after {1000 * DELAY_SECONDS:.0f} ms.")
    result.table("teacher-asked", ["Asked about, of the records up to", *(f"{i * step:,}" for i in range(1, 9))],
                 [[run.title, *(f"{run.asked_share(i * step, (i + 1) * step):.1%}" for i in range(8))] for run in runs],
                 f"Each column is {step:,} records, audits included.")
    width = max(1, step // 4)
    result.figures = {run.title: [[i + width, run.asked_share(i, i + width)] for i in range(0, 8 * step, width)]
                      for run in runs}
    if bench.peers:
        plot(result.figures, (bench.results if bench.quick else MEASUREMENTS) / "teacher.png")


def test_f1(bench, address, model, test):
    scores = bench.tagstream("eval", test, "--model", model, "--json", "--bootstrap-servers", address)
    return f"{100 * json.loads(scores)['f1']:.1f}"


def plot(curves, file):
    from matplotlib.figure import Figure  # Slow to import.

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for title, points in curves.items():
        axes.plot([end for end, _ in points], [100 * share for _, share in points], ".-", label=title)
    axes.set(xlabel="Records", ylabel="Asked about, in percent", ylim=(0, 101),
             title="A stand-in teacher that answers from gold labels")
    axes.legend()
    file.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(file, dpi=110)
