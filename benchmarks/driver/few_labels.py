"""What a few labels achieve through `tagstream train` and `tagstream tag`, beside the peers' stored scores."""
import codecs
import json
import os
import random
import subprocess
import sys
from functools import partial
from statistics import fmean

import accuracy
import corpora
import crfsuite
import report
import scoring
from bench import MEASUREMENTS, set_options
from corpora import Task
from report import NOTHING

METRICS = {"snips": "Span F1", "wnut17": "Span F1", "ud-ewt": "Accuracy"}
ALL = "all"
SIZES = (50, 200, 1000, ALL)
SEEDS = (1, 2, 3)
CRFSUITE_PART, SPACY_PART = "few-labels-crfsuite", "few-labels-spacy"
SPACY_CORPORA, SPACY_SIZES = ("snips",), (50, 200)

BEFORE, AFTER = "before", "after"
SETUPS = {"With unlabelled text": {"unlabelled": BEFORE},
          "Without unlabelled text": {},
          "Earlier defaults": {"settings": accuracy.EARLIER_DEFAULTS}}

BUILT_INS = {"email": "EMAIL_ADDRESS", "phone": "PHONE_NUMBER", "card": "CREDIT_CARD", "iban": "IBAN_CODE",
             "ip": "IP_ADDRESS", "url": "DOMAIN_NAME"}
LEAST_PRECISION = 70
THRESHOLDS = [float(f"{0.9 * 0.85 ** step:.2g}") for step in range(40)]


def draws(bench, task, size):
    if size == ALL:
        return [task.train]
    return [random.Random(seed).sample(task.train, min(size, len(task.train))) for seed in SEEDS[:bench.size(None, 1)]]


def train(bench, task, examples, unlabelled=None, settings=None):
    """Gives a model file. All the task's training inputs are unlabelled text, BEFORE or AFTER the examples."""
    text = ["--unlabelled", bench.write(corpora.requests(task.train))] if unlabelled else []
    model = bench.directory() / "model"
    bench.tagstream("train", bench.write(examples), "--out", model, *set_options(settings or {}),
                    *(text if unlabelled == BEFORE else []))
    if unlabelled == AFTER:
        bench.tagstream("train", "--from", model, "--out", model, *text)
    return model


def tag(bench, model, requests, *options):
    output = bench.tagstream("tag", bench.write(requests), "--model-file", model, *options)
    return [json.loads(line) for line in output.rstrip("\n").split("\n")]


def answers_by_draw(bench, task, size, **setup):
    for examples in draws(bench, task, size):
        model = train(bench, task, examples, **setup)
        yield tag(bench, model, corpora.requests(task.test))
        model.unlink()


def mean_score(bench, task, size, **setup):
    return fmean(scoring.score(task.test, answers) for answers in answers_by_draw(bench, task, size, **setup))


def run_crfsuite(bench, result):
    for name in METRICS:
        task = corpora.load(bench, name)
        result.figures[name] = {size: fmean(crfsuite.best_score(Task(examples, task.test))
                                            for examples in draws(bench, task, size))
                                for size in SIZES if size != ALL}
        print(f"CRFsuite, {name}: {result.figures[name]}")


def run_spacy(bench, result):
    python, script = os.environ.get("SPACY_PYTHON"), bench.data.parent / "peers/spacy_peer.py"
    if bench.quick or not python or not script.exists():
        print(f"spaCy is skipped, and its stored scores stay: it needs a full run, {script}, and SPACY_PYTHON "
              "set to a Python with spaCy and en_core_web_lg", file=sys.stderr)
        vars(result).update(vars(report.load(bench.results, SPACY_PART)))
        return

    def score(name, size):
        return json.loads(subprocess.check_output([python, script, name, str(size)]))["f1"]

    for name in SPACY_CORPORA:
        result.figures[name] = {size: score(name, size) for size in SPACY_SIZES}
        print(f"spaCy, {name}: {result.figures[name]}")


def peer_curves(bench, name):
    def stored(part):
        return report.load(bench.results, part).figures

    with_all_labels = stored(accuracy.PEER_PART).get(name)
    peers = {"CRFsuite": stored(CRFSUITE_PART).get(name, {}) | ({ALL: with_all_labels} if with_all_labels else {}),
             "spaCy": stored(SPACY_PART).get(name)}
    return {peer: scores for peer, scores in peers.items() if scores}


def curve(name, bench, result):
    task = corpora.load(bench, name)
    curves = {title: {str(size): mean_score(bench, task, size, **setup) for size in SIZES}
              for title, setup in SETUPS.items()} | peer_curves(bench, name)
    result.figures = {"examples": len(task.train), "curves": curves}
    result.table(f"few-labels-{name}", [f"`{name}`", *map(heading, SIZES)],
                 [[title, *(f"{scores[size]:.1f}" if size in scores else NOTHING for size in map(str, SIZES))]
                  for title, scores in curves.items()],
                 f"{METRICS[name]}. The training split has {len(task.train):,} examples.")
    if bench.peers:
        stored = {other: report.load(bench.results, f"few-labels-{other}").figures for other in METRICS}
        plot(stored | {name: result.figures}, (bench.results if bench.quick else MEASUREMENTS) / "few-labels.png")


def heading(size):
    return "All labels" if size == ALL else f"{size:,} labels"


def plot(figures, file):
    from matplotlib.figure import Figure  # Slow to import.

    measured = {name: found for name, found in figures.items() if found}
    colours = {title: f"C{number}" for number, title in enumerate([*SETUPS, "CRFsuite", "spaCy"])}
    figure, lines = Figure(figsize=(10, 3.8), layout="constrained"), {}
    for axes, (name, found) in zip(figure.subplots(1, len(measured), squeeze=False)[0], measured.items()):
        counts = {str(size): found["examples"] if size == ALL else size for size in SIZES}
        for title, scores in found["curves"].items():
            lines[title], = axes.plot([counts[size] for size in scores], list(scores.values()),
                                      "o-" if title in SETUPS else "s--", color=colours[title], markersize=4)
        axes.set(title=name, xscale="log", xlabel="Labelled examples", ylabel=METRICS[name])
        axes.set_xticks(list(counts.values()), [f"{count:,}" for count in counts.values()])
        axes.minorticks_off()
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=len(lines), frameon=False)
    file.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(file, dpi=110)


def best_masking(bench, model, test):
    """The threshold that leaks least and keeps the precision, with its leaked share and its precision."""
    requests = corpora.requests(test)
    answers = tag(bench, model, [request | {"threshold": threshold} for threshold in THRESHOLDS for request in requests])
    scores = {threshold: scoring.masking(test, answers[i * len(test):(i + 1) * len(test)])
              for i, threshold in enumerate(THRESHOLDS)}
    precise = [threshold for threshold, (_, precision) in scores.items() if precision >= LEAST_PRECISION]
    best = min(precise or THRESHOLDS[:1], key=lambda threshold: scores[threshold][0])
    return best, *scoring.masking(test, tag(bench, model, requests, "--threshold", best))


def masking(bench, result):
    task = Task(corpora.read(bench, "pii/train.jsonl"), corpora.read(bench, "pii/test.jsonl"))
    rules = bench.directory() / "rules.yaml"
    rules.write_text(json.dumps({"rules": [{"label": label, "builtin": name} for name, label in BUILT_INS.items()]}))
    rows = []
    for title, settings in {"With rules": {"rules": rules}, "Without rules": {}}.items():
        thresholds, leaked, precision = zip(*(best_masking(bench, train(bench, task, examples, BEFORE, settings), task.test)
                                              for examples in draws(bench, task, 50)))
        rows.append([title, f"{fmean(leaked):.1f}%", f"{fmean(precision):.1f}%",
                     ", ".join(f"{share:.1f}%" for share in leaked), ", ".join(map(str, thresholds))])
    result.table("few-labels-masking", ["`pii`, 50 labels", "Leaked", "Precision", "Leaked by draw", "Threshold by draw"],
                 rows, f"With unlabelled text. The rules are the built-in {', '.join(f'`{name}`' for name in BUILT_INS)}. "
                 f"Of {len(THRESHOLDS)} thresholds from {THRESHOLDS[0]} down to {THRESHOLDS[-1]}, each draw takes the one "
                 f"that leaks least on the test split with a precision of at least {LEAST_PRECISION}%.")


def compare(bench, task, sizes, setups, places=1):
    """A row for each setup, with a cell for each size."""
    return [[title, *(f"{mean_score(bench, task, size, **setup):.{places}f}" for size in sizes)]
            for title, setup in setups.items()]


def calibration(bench, result):
    task, sizes = corpora.load(bench, "snips-text"), (50, 200)

    def errors(size, setup):
        by_draw = list(answers_by_draw(bench, task, size, **setup))
        pooled = scoring.calibration_error(task.test * len(by_draw), sum(by_draw, []))
        return f"{pooled:.3f} ({fmean(scoring.calibration_error(task.test, answers) for answers in by_draw):.3f})"

    result.table("few-labels-calibration", ["`snips-text`", *map(heading, sizes)],
                 [[title, *(errors(size, setup) for size in sizes)] for title, setup in SETUPS.items()],
                 "Expected calibration error of the predicted spans' confidence, in 10 bins of equal width, over the "
                 "spans of all three draws. In brackets is the mean of each draw's own error. Lower is better.")


def late_text(bench, result):
    setups = {"Text before the examples": {"unlabelled": BEFORE}, "Text after the examples": {"unlabelled": AFTER},
              "No unlabelled text": {}}
    result.table("few-labels-late-text", ["`snips`", heading(50)], compare(bench, corpora.load(bench, "snips"), [50], setups),
                 "Span F1. Text after the examples is a second command, `train --from MODEL --unlabelled FILE`.")


def other_language(bench, result):
    def rot13(records):
        return [record | {"tokens": [codecs.encode(token, "rot13") for token in record["tokens"]]} for record in records]

    snips, sizes = corpora.load(bench, "snips"), (50, 200, ALL)
    setups = {f"`vectors={name}`": {"settings": {"vectors": name}} for name in ("english", "none")}
    result.table("few-labels-language", ["`snips` in ROT13", *map(heading, sizes)],
                 compare(bench, Task(rot13(snips.train), rot13(snips.test)), sizes, setups, 2),
                 "Span F1, without unlabelled text.")


def classifier(bench, result):
    def items(split):
        intents = (bench.data / f"snips-intents/{split}.txt").read_text().split()
        return [{"tokens": [record["text"]], "labels": [intent]}
                for record, intent in zip(corpora.read(bench, f"snips-text/{split}.jsonl"), intents)]

    setups = {"English vectors and unlabelled text": {"unlabelled": BEFORE}, "English vectors": {},
              "`vectors=none`": {"settings": {"vectors": "none"}}}
    result.table("few-labels-classifier", ["`snips-intents`", heading(50)],
                 compare(bench, Task(items("train"), items("test")), [50], setups),
                 "Accuracy over seven intents. Each text is a sequence of one item.")


PEER_PARTS = {CRFSUITE_PART: run_crfsuite, SPACY_PART: run_spacy}
PARTS = {**{f"few-labels-{name}": partial(curve, name) for name in METRICS},
         "few-labels-masking": masking, "few-labels-calibration": calibration, "few-labels-late-text": late_text,
         "few-labels-language": other_language, "few-labels-classifier": classifier}
