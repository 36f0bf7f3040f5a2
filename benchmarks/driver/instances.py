"""Service processes that can be killed and started again, and a probe that watches them from outside."""
import json
import re
import subprocess
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter, sleep

import confluent_kafka as kafka

from bench import PATIENCE_SECONDS, Failure, environment, launcher, live_heap, set_options

PROBE_SECONDS = 0.05


def until(what, condition):
    deadline = perf_counter() + PATIENCE_SECONDS
    while not condition():
        if perf_counter() > deadline:
            raise Failure(f"gave up waiting until {what}")
        sleep(PROBE_SECONDS)


class Instance:
    """`tagstream run`, through the launcher."""

    def __init__(self, bench, heap, settings):
        self.home = bench.directory()
        self.data = self.home / "data"
        self.command = launcher("run", *set_options(settings | {"data-dir": self.data}))
        self.environment = environment(heap) | {"TAGSTREAM_LOG": "warn"}
        self.start()

    def start(self):
        with (self.home / "out").open("w") as out, (self.home / "log").open("a") as log:
            self.process = subprocess.Popen(self.command, stdout=out, stderr=log, env=self.environment)

    def ready(self):
        """The brokers' address, once it serves."""
        until("it is ready", lambda: self.check() or (self.home / "out").read_text().endswith("\n"))
        return (self.home / "out").read_text().split()[-1]

    def check(self):
        if self.process.poll() is not None:
            raise Failure(f"{' '.join(self.command)} has ended:\n{(self.home / 'log').read_text()[-3000:]}")

    def heap(self):
        return live_heap(self.process.pid)

    def overruns(self):
        """How often it has lost its tasks, as it does on outliving a transaction or a poll interval."""
        return len(re.findall(r"thread is being fenced|poll timeout has expired",
                              (self.home / "log").read_text()))

    def close(self):
        self.process.kill()
        self.process.wait()


class Probe:
    """Asks one model, and teaches it, one record at a time."""

    def __init__(self, address, model):
        common = {"bootstrap.servers": address, "socket.nagle.disable": True, "log_level": 0,
                  "reconnect.backoff.max.ms": 200}
        self.model = model
        self.producer = kafka.Producer(common | {"linger.ms": 0, "enable.idempotence": True})
        self.consumer = kafka.Consumer(common | {"group.id": "probe", "enable.auto.commit": False})
        _, end = self.consumer.get_watermark_offsets(kafka.TopicPartition("tagstream.predictions", 0), 30)
        self.consumer.assign([kafka.TopicPartition("tagstream.predictions", 0, end)])
        self.reply_seconds = []

    def close(self):
        self.consumer.close()

    def ask(self, **request):
        key, start = uuid.uuid4().bytes, perf_counter()
        self.producer.produce("tagstream.requests", json.dumps({"model": self.model, **request}), key)
        while perf_counter() < start + PATIENCE_SECONDS:
            self.producer.poll(0)
            reply = self.consumer.poll(1)
            if reply and not reply.error() and reply.key() == key:
                self.reply_seconds.append(perf_counter() - start)
                return json.loads(reply.value())
        raise Failure("a request got no reply")

    def teach(self, **example):
        self.producer.produce("tagstream.examples", json.dumps({"model": self.model, **example}), self.model)

    def seconds_to_serve(self):
        """From an example until its new label is served; a new version alone may only mean a restart."""
        start, label = perf_counter(), uuid.uuid4().hex
        self.teach(tokens=["probe"], labels=[label])
        until("an example is served", lambda: label in self.labels())
        return perf_counter() - start

    def labels(self):
        return (self.ask(tokens=["probe"], marginals=True).get("marginals") or [{}])[0]

    def during(self, action):
        """The seconds of an action, and the longest that an example and a request took meanwhile."""
        done, served, self.reply_seconds = threading.Event(), [], []

        def watch():
            while not (done.is_set() and served):
                served.append(self.seconds_to_serve())
                # Each example brings a label, and a model takes only so many.
                done.wait(1)

        with ThreadPoolExecutor(1) as pool:
            watcher, start = pool.submit(watch), perf_counter()
            try:
                action()
            finally:
                done.set()
            seconds = perf_counter() - start
            watcher.result()
        return seconds, max(served), max(self.reply_seconds)
