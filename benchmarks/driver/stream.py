"""The service beside a pass-through topology, on one broker. The sides take turns."""
from collections import defaultdict
from contextlib import ExitStack, closing, contextmanager
from itertools import cycle, islice

import corpora
from bench import Failure, assignments, java, launcher, set_options
from outside import Client
from report import NOTHING, number, percentile, spread

HEAP = "512m"
# The prefixes of the two sides' topics.
OURS, PLAIN = "tagstream", "plain"
RATE = 1000
PASSES = 3
# With two cores, the optimising compiler is busy for about this many rounds.
WARM_UPS = 6
# The pass-through gets a longer backlog, so that its time is not mostly the wait for a commit.
LONGER = 4
# Feedback is a further application on the same cores, which the pass-through does not have.
ALONE = {"feedback-retention": 0}
SETUP = f"conll2000 sentences and template, Avro, one partition, one stream thread, a heap of {HEAP[:-1]} MB, " \
        "`feedback-retention: 0`; " \
        "the broker is a separate process on the same cores."


@contextmanager
def cluster(bench, task, settings):
    """Gives the broker's address, the load generator, and the sides that are running."""
    with ExitStack() as stack:
        address = stack.enter_context(bench.server(launcher("broker", "--kafka-port", 0, "--data-dir", bench.directory())))

        def common(prefix):
            return {"bootstrap-servers": address, "prefix": prefix, "partitions": 1, "data-dir": bench.directory()}

        options = set_options(common(OURS) | task.settings | settings | {"format": "avro"})
        stack.enter_context(bench.server(launcher("run", *options), HEAP))
        if bench.peers:
            command = java("service.runtime.PassThrough", *assignments(common(PLAIN)), options=[f"-Xmx{HEAP}"])
            stack.enter_context(bench.server(command))
        load = java("bench.Load", address, bench.write(task.train), bench.write(task.test), OURS)
        yield address, stack.enter_context(bench.worker(load)), [OURS, PLAIN] if bench.peers else [OURS]


def throughput(bench, result):
    task, repeats = corpora.load(bench, "conll2000"), bench.size(3, 1)
    works = {"learn": ("Perceptron learning, exactly once", PASSES * len(task.train)),
             "tag": ("Tagging, at least once", bench.size(40_000, 500))}
    rows = []
    with cluster(bench, task, {"learner": "perceptron"} | ALONE) as (address, load, sides):
        for work, (title, count) in works.items():
            speeds = defaultdict(list)
            # The warm-ups train the model that is asked later; each timed round starts a new one.
            for model in ["default"] * bench.size(WARM_UPS, 1) + [f"round{i}" for i in range(repeats)]:
                for side in sides:
                    records = count * (LONGER if side == PLAIN else 1)
                    speeds[side].append(records / load(work, prefix=side, model=model, count=records))
            ours, plain = speeds[OURS][-repeats:], speeds[PLAIN][-repeats:]
            rows.append([title, spread(ours), spread(plain), result.ratio(ours, plain, f"{title} / pass-through")])
        # Refusals would have been quick.
        with closing(client(address, OURS)) as check:
            check.version(corpora.requests(task.test)[0])
    result.table("throughput", ["Records/s", "tagstream", "Pass-through", "×"], rows,
                 f"{SETUP} Median (range) of {repeats} warm rounds, each draining a backlog that is already on the "
                 "broker. The pass-through has the service's Streams settings, and for learning its repartition hop. "
                 f"Learning is {PASSES} passes by a new model until its last version is committed, with scoring, "
                 "journal, snapshots, publishing and the tagger's updates. Tagging includes span confidences.")


def client(address, prefix):
    return Client(address, f"{prefix}.requests", f"{prefix}.predictions")


def paced(load, side, seconds):
    return load("latencies", prefix=side, rate=RATE, count=int(RATE * seconds))


def one_at_a_time(address, side, requests):
    """Against the service, or through one topic that nothing else reads."""
    hop = f"{PLAIN}.dead-letters"
    with closing(client(address, OURS) if side == OURS else Client(address, hop, hop)) as asker:
        # The first few set up the connections.
        return [asker.ask(request)[0] for request in requests][len(requests) // 10:]


def while_behind(load, backlog, measure):
    load("burden", model="default", count=max(0, backlog - load("lag", model="default")))
    latencies = measure()
    if not load("lag", model="default"):
        raise Failure("the learner caught up during a measurement; give it a longer backlog")
    return latencies


def latency(bench, result):
    task, repeats, seconds = corpora.load(bench, "conll2000"), bench.size(3, 1), bench.size(3, 0.3)
    requests = list(islice(cycle(corpora.requests(task.test)), bench.size(500, 20)))
    rows = []

    def compare(title, measure):
        rounds = [{side: measure(side) for side in sides} for _ in range(repeats)]
        for percent in (50, 99):
            ours, plain = ([percentile(each[side], percent) for each in rounds if side in each] for side in (OURS, PLAIN))
            rows.append([f"{title}, p{percent}", spread(ours, 1e3), spread(plain, 1e3), result.ratio(ours, plain)])

    with cluster(bench, task, ALONE) as (address, load, sides):
        count = bench.size(len(task.train), 2000)
        learned_per_second = count / load("learn", prefix=OURS, model="default", count=count)
        for side in sides:
            load("tag", prefix=side, count=bench.size(WARM_UPS * 40_000, 100))
            paced(load, side, 2 * WARM_UPS * seconds)
        compare(f"{RATE:,} requests/s, learner idle", lambda side: paced(load, side, seconds))
        compare("One at a time, outside client", lambda side: one_at_a_time(address, side, requests))
        with closing(client(address, OURS)) as asker:
            served = [asker.seconds_to_serve(f"{OURS}.examples", example, requests[0])
                      for example in task.test[:bench.size(100, 3)]]
        # A warm learner is several times quicker than the cold one that was timed.
        backlog = int(10 * learned_per_second * (seconds + 1))
        compare(f"{RATE:,} requests/s, learner behind",
                lambda side: while_behind(load, backlog, lambda: paced(load, side, seconds)))
    rows += [[f"Example produced to its weights served, p{percent}", number(1e3 * percentile(served, percent)),
              NOTHING, NOTHING] for percent in (50, 99)]
    result.table("latency", ["Milliseconds", "tagstream", "Baseline", "×"], rows,
                 f"{SETUP} The default learner. Median (range) of {repeats} warm rounds. At a fixed rate a round lasts "
                 f"{seconds} s, time counts from when a request was due, and the baseline is the pass-through, with "
                 "the same learner idle or behind beside it. The outside client is confluent-kafka sending JSON, and "
                 f"its baseline a bare produce-to-consume hop. The last rows are {len(served)} examples, one at a time.")
