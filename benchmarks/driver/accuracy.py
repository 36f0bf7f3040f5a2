"""Test scores through `tagstream train` and `tagstream tag`, beside CRFsuite's stored ones."""
import json
import os
import random
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import corpora
import crfsuite
import report
import scoring
from bench import Failure, java, set_options
from corpora import Task
from report import NOTHING

PEER_PART = "accuracy-peer"
PEER = "CRFsuite"
PEER_NOTE = "CRFsuite's is the better of 10 perceptron epochs and 100 L-BFGS iterations (c1 = c2 = 0.1)."
QUICK_FOR_LBFGS = ("wnut17", "logs", "ingredients", "occupancy")
# The settings that models from before word vectors keep.
EARLIER_DEFAULTS = {"vectors": "none", "tying": "none", "warm-up": 0, "calibration": "temperature"}
CLASSIFIERS = {"crf": "logistic regression", "subgradient": "multiclass SVM", "hmm": "naive Bayes"}


def standard_tasks(bench):
    return {name: corpora.load(bench, name) for name in corpora.FILES}


def unseen_tasks(bench, standard):
    recipes, logs = standard["ingredients"], standard["logs"]
    seen = {record["tokens"] for record in recipes.train}
    tasks = {"ingredients, lines not in training":
             Task(recipes.train, [record for record in recipes.test if record["tokens"] not in seen])}
    for source in sorted({record["source"] for record in logs.train})[:bench.size(None, 1)]:
        tasks[f"logs, {source} left out"] = Task([r for r in logs.train if r["source"] != source],
                                                 [r for r in logs.train + logs.test if r["source"] == source])
    return tasks


def classification_tasks(bench, logs):
    def item(text, label):
        return {"tokens": [text], "labels": [label]}

    def systems(records):
        return [item(record["text"], record["source"]) for record in records]

    def intents(split):
        items = [item(" ".join(record["tokens"]), age) for age in ("old", "new")
                 for record in corpora.read(bench, f"snips-drift/{age}-{split}.conll")]
        return random.Random(1).sample(items, len(items))

    return {"logs: which system": Task(systems(logs.train), systems(logs.test)),
            "snips-drift: old or new": Task(intents("train"), intents("test"))}


def half_labelled(task):
    coin = random.Random(1)
    return Task([record | {"labels": [label if coin.random() < 0.5 else None for label in record["labels"]]}
                 for record in task.train], task.test)


def run_peer(bench, result):
    tasks = standard_tasks(bench)
    tasks |= unseen_tasks(bench, tasks)
    with ProcessPoolExecutor() as pool:
        result.figures = dict(zip(tasks, pool.map(crfsuite.best_score, tasks.values())))
    print(*(f"{PEER}, {name}: {score:.2f}" for name, score in result.figures.items()), sep="\n")


def answers(bench, task, options):
    """The predictions for the test split, or None if the learner refuses the task."""
    train, model = bench.write(corpora.without(task.train, "source")), bench.directory() / "model"
    try:
        bench.tagstream("train", train, "--out", model, *(["--template", task.template] if task.template else []), *options)
    except Failure as failure:
        if "learner cannot take" in str(failure):
            return None
        raise
    output = bench.tagstream("tag", bench.write(corpora.requests(task.test)), "--model-file", model)
    train.unlink()
    model.unlink()
    return [json.loads(line) for line in output.rstrip("\n").split("\n")]


def learners(bench):
    """The product's own list, the default first."""
    with bench.worker(java("bench.Core", os.devnull, os.devnull)) as call:
        return call("learners")


def run(bench, result):
    standard, names = standard_tasks(bench), learners(bench)[:bench.size(None, 1)]
    stored = report.load(bench.results, PEER_PART).figures

    def peer(name):
        return f"{stored[name]:.2f}" if name in stored else NOTHING

    def score(task, *options):
        found = answers(bench, task, options)
        return f"{scoring.score(task.test, found):.2f}" if found else NOTHING

    def calibration(task):
        return f"{scoring.calibration_error(task.test, answers(bench, task, [])):.3f}"

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        def across(tasks, *options, only=None):
            return list(pool.map(lambda name: score(tasks[name], *options) if name in (only or tasks) else NOTHING, tasks))

        rows = [[f"`{name}`", *across(standard, "--learner", name)] for name in names]
        default = dict(zip(standard, rows[0][1:]))
        like_peer = set_options(EARLIER_DEFAULTS | {"features": "basic"})
        rows += [["`crf`, `features=basic`", *across(standard, "--learner=crf", *like_peer)],
                 ["`crf`, `--solver lbfgs`", *across(standard, "--learner=crf", "--solver=lbfgs", only=QUICK_FOR_LBFGS)],
                 [PEER, *map(peer, standard)]]
        result.table("learners", ["Learner", *standard], rows,
                     "Defaults, one pass in file order, test split; conll2000 with its template, ocr folds 1-9 against "
                     "fold 0. Span F1, on exact character offsets for raw text; accuracy for ud-ewt, occupancy and ocr. "
                     f"{PEER_NOTE} It has the word features of `features=basic`, its own tokeniser and unscaled "
                     "numbers. A dash is a learner that refuses the corpus, or a batch fit that was not run.")

        unseen = unseen_tasks(bench, standard)
        result.table("unseen", ["Span F1", "tagstream", PEER], zip(unseen, across(unseen), map(peer, unseen)),
                     f"Every default. A source that is left out is tested on all its messages. {PEER_NOTE}")

        result.table("partial-labels", ["snips", "Span F1"],
                     [["Every label", default["snips"]],
                      ["Half the labels `null`, at random", score(half_labelled(standard["snips"]))]], "Every default.")

        calibrated = ["snips", "conll2000"]
        result.table("calibration", ["Corpus", "Expected calibration error"],
                     zip(calibrated, pool.map(calibration, map(standard.get, calibrated))),
                     "Every default. The confidence of predicted spans on the test split, in 10 bins of equal width.")

        texts = classification_tasks(bench, standard["logs"])
        result.table("classification", ["Accuracy", *texts],
                     [[f"`{name}`: {known_as}", *across(texts, "--learner", name)] for name, known_as in CLASSIFIERS.items()],
                     "Each text is a sequence of one item. Defaults, one pass; snips-drift is shuffled.")
