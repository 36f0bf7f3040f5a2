"""The service beside the released one and a pass-through topology, on one broker. The sides take turns."""
from collections import defaultdict
from contextlib import ExitStack, closing, contextmanager
from itertools import cycle, islice

import corpora
from bench import ROOT, Failure, assignments, java, launcher, set_options
from outside import Client
from report import NOTHING, number, percentile, spread

HEAP = "512m"
# The prefixes of the sides' topics. Ours runs a second time, with other settings.
OURS, VARIANT, RELEASED, PLAIN = "tagstream", "variant", "released", "plain"
RATE = 1000
PASSES = 3
# With two cores, the optimising compiler is busy for about this many rounds.
WARM_UPS, TAGGING_WARM_UPS = 5, 2
# A quicker side gets a longer backlog, so that its time is not mostly the wait for a commit.
LONGER = {OURS: 2, VARIANT: 2, RELEASED: 1, PLAIN: 5}
# Feedback is a further application on the same cores, which the pass-through does not have.
ALONE = {"feedback-retention": 0}
SETUP = f"conll2000 sentences and template, Avro, one partition, one stream thread, a heap of {HEAP[:-1]} MB and " \
        "`feedback-retention: 0`, unless a row says otherwise; the broker is a separate process on the same cores."


@contextmanager
def cluster(bench, task, services):
    """Starts a service for each prefix, with its settings. Gives the broker's address, and each side's load generator."""
    with ExitStack() as stack:
        address = stack.enter_context(bench.server(launcher("broker", "--kafka-port", 0, "--data-dir", bench.directory())))
        files, loads = [bench.write(task.train), bench.write(task.test)], {}

        def common(prefix):
            return {"bootstrap-servers": address, "prefix": prefix, "partitions": 1, "data-dir": bench.directory()}

        for prefix, settings in services.items():
            # The released service cannot read records of later schemas, so it has its own generator.
            root = bench.released if prefix == RELEASED else ROOT
            if root:
                options = set_options(common(prefix) | task.settings | settings | {"format": "avro"})
                stack.enter_context(bench.server(launcher("run", *options, root=root), HEAP))
                loads[prefix] = stack.enter_context(bench.worker(java("bench.Load", address, *files, prefix, root=root)))
        if bench.peers:
            command = java("service.runtime.PassThrough", *assignments(common(PLAIN)), options=[f"-Xmx{HEAP}"])
            stack.enter_context(bench.server(command))
            loads[PLAIN] = loads[OURS]
        yield address, loads


def throughput(bench, result):
    task, repeats, warm_ups = corpora.load(bench, "conll2000"), bench.size(3, 1), bench.size(WARM_UPS, 1)
    settings = {"learner": "perceptron"} | ALONE
    unkept = {f"models.unkept{turn}.keep-examples": 0 for turn in range(repeats)}
    examples, requests = PASSES * len(task.train), bench.size(30_000, 500)
    speeds = defaultdict(list)

    def learn(row, side, model):
        if side in loads:
            count = examples * (LONGER[side] if side == PLAIN else 1)
            speeds[row, side].append(count / loads[side]("learn", prefix=side, model=model, count=count))

    def tag(row, side, **options):
        if side in loads:
            count = requests * LONGER[side]
            speeds[row, side].append(count / loads[side]("tag", prefix=side, count=count, **options))

    with cluster(bench, task, {OURS: settings | unkept, VARIANT: settings | {"partitions": 2},
                               RELEASED: settings}) as (address, loads):
        # The warm-ups train the model that is asked later; each timed round starts a new one.
        for _ in range(warm_ups):
            for side in (OURS, RELEASED, PLAIN):
                learn("warm-up", side, "default")
        for turn in range(repeats):
            learn("unkept", OURS, f"unkept{turn}")
            for side in (OURS, RELEASED, PLAIN):
                learn("learn", side, f"round{turn}")
        learn("warm-up", VARIANT, "default")
        for _ in range(bench.size(TAGGING_WARM_UPS, 1) + repeats):
            tag("two", VARIANT)
            tag("spans", OURS, spansOnly=True)
            for side in (OURS, RELEASED, PLAIN):
                tag("tag", side)
        # Refusals would have been quick.
        with closing(client(address, OURS)) as check:
            check.version(corpora.requests(task.test)[0])

    def row(title, name, peers_row, side=OURS):
        ours, released, plain = (speeds[key][-repeats:] for key in [(name, side), (peers_row, RELEASED), (peers_row, PLAIN)])
        plotted = name == peers_row
        return [title, spread(ours), spread(released), result.ratio(ours, released, plotted and f"{title} / released"),
                spread(plain), result.ratio(ours, plain, plotted and f"{title} / pass-through")]

    rows = [row("Perceptron learning, exactly once", "learn", "learn"),
            row("The same with `keep-examples: 0`", "unkept", "learn"),
            row("Tagging, at least once", "tag", "tag"),
            row("The same with `spansOnly`", "spans", "tag")]
    result.table("throughput", ["Records/s", "tagstream", "Released", "×", "Pass-through", "×"], rows,
                 f"{SETUP} Median (range) of {repeats} warm rounds, each draining a backlog that is already on the "
                 "broker. The pass-through has the service's Streams settings, and for learning its repartition hop. "
                 f"Learning is {PASSES} passes by a new model until its last version is committed, with scoring, "
                 "journal, snapshots, publishing and the tagger's updates. The released service keeps no examples, "
                 "and always gives span confidences. Requests are the test set over and over.")
    one, two = speeds["tag", OURS][-repeats:], speeds["two", VARIANT][-repeats:]
    result.table("tagger-threads", ["Records/s", "One thread", "Two threads", "×"],
                 [["Tagging, at least once", spread(one), spread(two), result.ratio(two, one)]],
                 "From the same rounds. With `partitions: 2` the tagger starts two threads by itself. They share the "
                 "cores with the broker, and with their own producers.")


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
    task, repeats, seconds = corpora.load(bench, "conll2000"), bench.size(3, 1), bench.size(2, 0.3)
    requests = list(islice(cycle(corpora.requests(task.test)), bench.size(500, 20)))
    rows = []

    def compare(title, side, measure):
        """Measures a service, and the pass-through beside that service."""
        rounds = [{each: measure(each) for each in (side, PLAIN) if each in loads} for _ in range(repeats)]
        for percent in (50, 99):
            ours, plain = ([percentile(turn[each], percent) for turn in rounds if each in turn] for each in (side, PLAIN))
            rows.append([f"{title}, p{percent}", spread(ours, 1e3), spread(plain, 1e3),
                         spread([own - other for own, other in zip(ours, plain)], 1e3)])

    def at_rate(side):
        return paced(loads[side], side, seconds)

    def behind(title, side):
        # A warm learner is several times quicker than the cold one that was timed.
        backlog = int(10 * learned_per_second * (seconds + 1))
        compare(title, side, lambda each: while_behind(loads[side], backlog, lambda: at_rate(each)))
        loads[side]("learn", prefix=side, model="default", count=1)

    with cluster(bench, task, {OURS: ALONE, VARIANT: {}}) as (address, loads):
        count = bench.size(len(task.train), 2000)
        learned_per_second = max(count / loads[side]("learn", prefix=side, model="default", count=count)
                                 for side in (OURS, VARIANT))
        for side, load in loads.items():
            load("tag", prefix=side, count=bench.size(100_000, 100))
            paced(load, side, WARM_UPS * seconds)
        compare(f"{RATE:,} requests/s, learner idle", OURS, at_rate)
        compare("The same with feedback on", VARIANT, at_rate)
        compare("One at a time, outside client", OURS, lambda side: one_at_a_time(address, side, requests))
        with closing(client(address, OURS)) as asker:
            served = [asker.seconds_to_serve(f"{OURS}.examples", example, requests[0])
                      for example in task.test[:bench.size(100, 3)]]
        behind(f"{RATE:,} requests/s, learner behind", OURS)
        behind("The same with feedback on", VARIANT)
    rows += [[f"Example produced to its weights served, p{percent}", number(1e3 * percentile(served, percent)),
              NOTHING, NOTHING] for percent in (50, 99)]
    result.table("latency", ["Milliseconds", "tagstream", "Baseline", "Difference"], rows,
                 f"{SETUP} The default learner. Median (range) of {repeats} warm rounds. At a fixed rate a round lasts "
                 f"{seconds} s, time counts from when a request was due, and the baseline is the pass-through, with "
                 "the same learner idle or behind beside it. With feedback on, its settings are the defaults, and "
                 "requests have no id. The outside client is confluent-kafka sending JSON, and "
                 f"its baseline a bare produce-to-consume hop. The last rows are {len(served)} examples, one at a time.")
