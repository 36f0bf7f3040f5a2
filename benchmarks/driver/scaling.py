"""How cost grows with each dimension of a generated task, for the default learner."""
from statistics import median

from bench import LAUNCHER_JVM, java
from report import number

JVM = ["-XX:+UseSerialGC", "-XX:MarkSweepDeadRatio=0", "-Xms2g", *LAUNCHER_JVM]
BASE = {"length": 20, "examples": 2_000, "words": 1_000, "labels": 10, "models": 1}
# What grows tenfold, and from what.
DIMENSIONS = {
    "length": {"length": 1_000, "examples": 20},
    "examples": {},
    "words": {"words": 2_000, "examples": 5_000},
    "models": {"models": 10, "examples": 100},
    "labels": {"labels": 50, "examples": 200},
}


def pair(bench, dimension):
    small = BASE | DIMENSIONS[dimension]
    small["examples"] = max(1, small["examples"] // bench.size(1, 20))
    return small, small | {dimension: 10 * small[dimension]}


def growth(bench, result, call):
    rows, repeats = [], bench.size(3, 1)
    for dimension in DIMENSIONS:
        shapes = pair(bench, dimension)
        for _ in range(repeats):
            call("work", shape=shapes[0])
        rounds = [[call("work", shape=shape) for shape in shapes] for _ in range(repeats)]
        row = [f"{dimension.capitalize()}, {shapes[0][dimension]:,} → {shapes[1][dimension]:,}",
               " → ".join(f"{cost['features']:,}" for cost in rounds[0])]
        for work in ("learn", "tag"):
            small, large = ([1e6 * cost[work]["seconds"] / (shape["length"] * shape["examples"] * shape["models"])
                             for cost in costs] for shape, costs in zip(shapes, zip(*rounds)))
            row += [f"{number(median(small))} → {number(median(large))}", result.ratio(large, small)]
        rows.append(row)
    result.table("scaling", ["Tenfold", "Features per model", "Learn, µs per token", "×", "Tag, µs per token", "×"],
                 rows, f"Generated sequences, the default learner, one thread, median (range) of {repeats}. A ratio "
                 "of 1 is linear cost. Inference on a chain is quadratic in the number of labels, so the last row "
                 "could reach 100.")


def model_size(bench, result, call):
    rows, count = [], bench.size(1000, 10)
    shapes = pair(bench, "words")
    call("updates", shape=shapes[0], count=2 * count)
    for shape in shapes:
        heap, updates = call("heap", shape=shape), call("updates", shape=shape, count=count)
        rows.append([f"{heap['features']:,}",
                     *(number(heap[side] / heap["features"]) for side in ("learner", "started", "following")),
                     number(median(update["size"] for update in updates)),
                     *(number(1e6 * median(update[work]["seconds"] for update in updates))
                       for work in ("publish", "apply"))])
    result.table("model-size", ["Features", "Learner, bytes per feature", "Tagger from a base",
                                "Tagger after updates", "Update, bytes", "Publish, µs", "Apply, µs"], rows,
                 f"Live heap with {BASE['labels']} labels; the learner's includes its replay reservoir. A tagger's is "
                 "also in bytes per feature: once from a base of the whole model, and once from a base of half the "
                 "examples and then a version for every 100. The update that is timed is "
                 f"one example and its replay, published by the learner and applied by the tagger; median of {count:,}.")


def run(bench, result):
    with bench.worker(java("bench.Scaling", options=JVM)) as call:
        growth(bench, result, call)
        model_size(bench, result, call)
