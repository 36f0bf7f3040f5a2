"""A feed that changes: corrections, swapped types, a new domain, and the alarms that they raise."""
import random

import corpora
import scoring
from bench import MEASUREMENTS, java

PAIRS = [("object_type", "object_name"), ("playlist", "artist"), ("rating_value", "best_rating"), ("city", "state")]
SWAP_MARKS = [0, 25, 50, 100, 200, 500, 1000]
DRIFT_MARKS = [0, 25, 50, 100, 200, 500, 1000, 1881]
HOLD_MARKS = [0, 100, 300, 1000]
CORRECTIONS = 50


class Feed:
    """A model with every default, in a worker."""

    def __init__(self, bench, call):
        self.bench, self.call = bench, call

    def start(self, records):
        """Gives the alarms, and saves the model for `restore`."""
        self.call("start")
        alarms = self.learn(records)
        self.call("save")
        return alarms

    def restore(self, overruling="auto"):
        return self.call("restore", overruling=overruling)

    def learn(self, records):
        return self.call("learn", file=str(self.bench.write(records)))

    def labels(self, records):
        return self.call("labels", file=str(self.bench.write(records)))

    def right(self, records):
        return [list(record["labels"]) == labels for record, labels in zip(records, self.labels(records))]

    def score(self, records, types=None):
        def only(labels):
            return {"labels": [label if not types or label[2:] in types else "O" for label in labels]}
        return scoring.score([only(record["labels"]) for record in records], list(map(only, self.labels(records))))

    def follow(self, records, marks, measure, overruling="auto"):
        """From the saved model: the measure at each mark, and the examples before each alarm."""
        start, curve, alarms = self.restore(overruling), [], []
        for done, mark in zip([0, *marks], marks):
            alarms += self.learn(records[done:mark])
            curve.append(measure())
        return curve, ", ".join(str(alarm - start) for alarm in alarms) or "none"


def swapped(records, pair):
    other = dict([pair, pair[::-1]])
    return [record | {"labels": [label[:2] + other.get(label[2:], label[2:]) for label in record["labels"]]}
            for record in records]


def swaps(feed, snips, result, axes):
    rows = []
    for colour, pair in enumerate(PAIRS):
        feed.restore()
        row, test = [", ".join(pair), f"{feed.score(snips.test, pair):.1f}"], swapped(snips.test, pair)
        for overruling, style in ("auto", "-"), ("none", ":"):
            curve, alarms = feed.follow(swapped(snips.train[:SWAP_MARKS[-1]], pair), SWAP_MARKS,
                                        lambda: feed.score(test, pair), overruling)
            row += [f"{curve[-1]:.1f}", *([alarms] if overruling == "auto" else [])]
            axes.plot(SWAP_MARKS, curve, style, color=f"C{colour}", label=row[0] if overruling == "auto" else None)
        rows.append(row)
    axes.set(title="Swapped types (dotted: overruling=none)", xlabel="Examples since the swap", ylabel="F1 of the two types")
    result.table("swaps", ["Types", "F1 before", "After 1,000", "Alarms after", "After 1,000, `overruling=none`"], rows,
                 "All of snips, then its first 1,000 examples with two types swapped. F1 of those types on the test "
                 "split, whose labels are also swapped for the scores after the swap.")


def new_domain(bench, feed, result, axes):
    old, new, *tests = (corpora.read(bench, f"snips-drift/{age}-{split}.conll")
                        for split in ("train", "test") for age in ("old", "new"))
    feed.start(old)
    curve, alarms = feed.follow(new, DRIFT_MARKS, lambda: [feed.score(test) for test in tests])
    axes.plot(DRIFT_MARKS, curve, label=["old", "new"])
    axes.set(title="A new domain", xlabel="New examples", ylabel="F1")
    result.table("new-domain", ["New examples", "F1 on old", "F1 on new"],
                 [[f"{mark:,}", *(f"{score:.1f}" for score in scores)]
                  for mark, scores in zip(DRIFT_MARKS, curve) if mark in (0, 200, DRIFT_MARKS[-1])],
                 "The model learns all of snips-drift's old domain, then the new one. F1 is on each domain's test "
                 f"split. New examples before an alarm: {alarms}.")


def corrections(bench, feed, result, axes):
    rows = []
    for name in "snips", "ingredients":
        task = corpora.load(bench, name)
        cut = len(task.train) * 8 // 10
        pool, later = task.train[cut::2], task.train[cut + 1::2]
        feed.start(task.train[:cut])
        before = feed.score(task.test)
        wrong = [record for record, right in zip(pool, feed.right(pool)) if not right]
        for how in "with an id", "without":
            feed.restore()
            sent, fixed = [], 0
            for record in wrong:
                if len(sent) < CORRECTIONS and not feed.right([record])[0]:
                    sent.append(record)
                    feed.learn([record | ({} if how == "without" else {"id": str(len(sent))})])
                    fixed += feed.right([record])[0]
            after, curve = feed.score(task.test), []
            for done, mark in zip([0, *HOLD_MARKS], HOLD_MARKS):
                feed.learn(later[done:mark])
                curve.append(100 * sum(feed.right(sent)) / len(sent))
            axes.plot(HOLD_MARKS, curve, label=f"{name}, {how}")
            rows.append([f"{name}, {how}", *(f"{share:.0f}%" for share in (100 * fixed / len(sent), curve[1], curve[-1])),
                         f"{before:.2f}", f"{after:.2f}"])
    axes.set(title="Corrections that hold", xlabel="Examples since the last correction", ylabel="Sentences right, %")
    result.table("corrections", ["Corrections", "Fixed at once", "Right 100 examples later", "1,000 later", "Test F1 before",
                                 "After"], rows,
                 f"A model learns four fifths of the training split. It is then sent {CORRECTIONS} of the remaining "
                 "sentences that it gets wrong, one by one. A sentence is right if every label is. Test F1 is taken "
                 "just after the last correction.")


def run(bench, result):
    from matplotlib.figure import Figure  # Slow to import.

    figure = Figure(figsize=(13, 4), layout="constrained")
    panels = figure.subplots(1, 3)
    with bench.worker(java("bench.Feed")) as call:
        feed, snips = Feed(bench, call), corpora.load(bench, "snips")
        steady = [["snips", f"{len(snips.train):,}", len(feed.start(snips.train))]]
        swaps(feed, snips, result, panels[0])
        new_domain(bench, feed, result, panels[1])
        corrections(bench, feed, result, panels[2])
        for name in "conll2000", "ud-ewt", "wnut17":
            train = corpora.load(bench, name).train
            random.Random(1).shuffle(train)
            steady.append([f"{name}, shuffled", f"{len(train):,}", len(feed.start(train))])
    result.table("steady", ["Corpus", "Examples", "Alarms"], steady, "A new model with every default.")
    for axes in panels:
        axes.set_ylim(0, 102)
        axes.legend(loc=(0.5, 0.55) if axes is panels[0] else "lower right", fontsize="small")
    if bench.peers and not bench.quick:
        figure.savefig(MEASUREMENTS / "retraining.png", dpi=100)
