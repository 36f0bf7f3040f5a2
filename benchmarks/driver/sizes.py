"""A very large model, very many models and a very slow one, each beside a small model that must not notice."""
import json
import random
from contextlib import ExitStack, closing, contextmanager
from time import sleep

from confluent_kafka.admin import AdminClient

from bench import Failure, launcher
from instances import Instance, Probe
from report import number

HEADER = ["Step", "Seconds", "Small model: longest to learn and serve, s", "Longest reply, s"]
LABELS = 20


def noise(count, items, features, seed):
    """Examples whose every feature is new."""
    chance = random.Random(seed)
    for _ in range(count):
        yield {"features": [{f"{chance.getrandbits(48):x}": 1 for _ in range(features)} for _ in range(items)],
               "labels": [f"L{chance.randrange(LABELS)}" for _ in range(items)]}


class Stage:
    """One broker and one partition, so that all models share a task; and the rows of a table."""

    def __init__(self, bench, stack):
        self.bench, self.stack, self.rows, self.instances = bench, stack, [], []
        self.address = stack.enter_context(
            bench.server(launcher("broker", "--kafka-port", 0, "--data-dir", bench.directory()), "1g"))

    def start(self, role, heap, settings=None):
        given = {"bootstrap-servers": self.address, "role": role, "partitions": 1} | (settings or {})
        self.instances.append(self.stack.enter_context(closing(Instance(self.bench, heap, given))))
        return self.instances[-1]

    def watch(self):
        for instance in self.instances:
            instance.ready()
        self.probe = self.stack.enter_context(closing(Probe(self.address, "small")))
        self.probe.seconds_to_serve()

    def command(self, *arguments):
        return self.bench.tagstream(*arguments, "--bootstrap-servers", self.address)

    def step(self, title, action):
        self.rows.append([title, *map(number, self.probe.during(action))])
        print(*self.rows[-1], sep=" | ", flush=True)

    def expect(self, model, file):
        served = json.loads(self.command("model", "show", "--json", "--model", model))
        offline = json.loads(self.bench.tagstream("model", "show", "--json", "--model-file", file))
        if served["checksum"] != offline["checksum"]:
            raise Failure(f"{model} is not what offline training gives")


@contextmanager
def staged(bench):
    with ExitStack() as stack:
        stage = Stage(bench, stack)
        yield stage
        if any(instance.overruns() for instance in stage.instances):
            raise Failure("an instance outlived a transaction or a poll interval")


def restart(instance):
    instance.close()
    instance.start()


def large(bench, result):
    settings, target = {"memory": 4000, "replay": 0, "scaling": "none"}, bench.size(500e6, 20e6)
    sample = bench.train(bench.write(noise(20, 50, 40, 0)), settings).stat().st_size / 20
    file = bench.train(bench.write(noise(round(1.02 * target / sample), 50, 40, 0)), settings)
    extras = []

    def learn():
        extras.append(bench.write(noise(1, 50, 40, len(extras) + 1)))
        stage.command("send", extras[-1], "--wait", "--model", "large")

    def replace_tagger():
        new = stage.start("tagger", "3g")
        new.ready()
        tagger.process.terminate()
        tagger.process.wait()
        stage.command("model", "show", "--model", "small")

    with staged(bench) as stage:
        first, tagger = stage.start("learner", "3g"), stage.start("tagger", "3g")
        stage.watch()
        # It joins second and nothing is to be balanced, but Kafka Streams chooses which is the standby.
        second = stage.start("learner", "3g")
        second.ready()
        stage.step("Import: upload, snapshot, publish, serve",
                   lambda: stage.command("model", "import", file, "--model", "large"))
        stage.step("Learn and serve one more example", learn)
        stage.step("Start a new tagger, and stop the old one", replace_tagger)
        active, standby = (first, second) if owns_models(stage.address, first) else (second, first)
        stage.step("`kill -9` of the learner, until the standby has learned and served an example",
                   lambda: (active.close(), learn()))
        stage.step("`kill -9` of that one and a restart in place, likewise", lambda: (restart(standby), learn()))
        expected = bench.directory() / "model"
        bench.tagstream("train", *extras, "--from", file, "--out", expected)
        stage.expect("large", expected)
    result.table("large-model", HEADER, stage.rows,
                 f"A model file of {number(file.stat().st_size / 1e6)} MB, heaps of 3 GB, one broker, one partition. "
                 "The checksum at the end equals offline training, and no instance outlived a transaction or a poll "
                 "interval.")


def owns_models(address, learner):
    admin = AdminClient({"bootstrap.servers": address})
    group = admin.describe_consumer_groups(["tagstream.learner"])["tagstream.learner"].result()
    own = next(learner.data.glob("state/*/tagstream.learner.id")).read_text()
    return any(member.group_instance_id.startswith(own) and partition.topic.endswith("-repartition")
               for member in group.members for partition in member.assignment.topic_partitions)


def many(bench, result):
    count, each = bench.size(1000, 30), 10
    examples = list(noise(each, 5, 4, 0))
    corpus = bench.write(example | {"model": f"m{model}"} for example in examples for model in range(count))
    last = bench.write([examples[0] | {"model": f"m{count - 1}"}])
    slow = bench.write(noise(bench.size(40, 4), 2000, 20, 0))

    def check_all():
        learned = [model for model in stage.command("model", "list").splitlines() if model.startswith("m")]
        if len(learned) < count:
            raise Failure(f"only {len(learned)} models are served")

    with staged(bench) as stage:
        instance = stage.start("all", "1g", {"models.slow.replay": 100})
        stage.watch()
        stage.step(f"Create {count:,} models of {each} examples, with `send --wait`",
                   lambda: stage.command("send", corpus, "--wait"))
        check_all()
        stage.step("`kill -9` and a restart in place, until the last model has learned",
                   lambda: (restart(instance), stage.command("send", last, "--wait")))
        check_all()
        stage.expect("m0", bench.train(bench.write(examples), {}))
        stage.step("A slow model learns: 2,000 items an example, `replay=100`",
                   lambda: (stage.command("send", slow, "--model", "slow"), sleep(bench.size(30, 5))))
        if not bench.quick and not 0 < json.loads(stage.command("model", "show", "--json", "--model", "slow"))["examples"] < 40:
            raise Failure("the slow model was not learning all that time")
    result.table("many-models", HEADER, stage.rows, "One instance with a heap of 1 GB, one broker, one partition.")
