"""The corpora as tagstream's JSON records, read without the product so that every side gets the same."""
import gzip
import json
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

FILES = {
    "conll2000": "{}.txt",
    "snips": "{}.conll",
    "snips-text": "{}.jsonl",
    "ud-ewt": "{}.conllu.gz",
    "wnut17": "{}.conll",
    "logs": "{}.jsonl",
    "ingredients": "{}.conll",
    "occupancy": "{}.jsonl",
    "ocr": "fold{}.jsonl.gz",
}
QUICK_RECORDS = 100


@dataclass
class Task:
    train: list
    test: list
    template: Path | None = None

    @property
    def settings(self):
        return {"template": self.template} if self.template else {}


def load(bench, name):
    def records(*splits):
        return [record for split in splits for record in read(bench, f"{name}/{FILES[name].format(split)}")]

    if name == "ocr":
        return Task(records(*range(1, 10)), records(0))
    template = bench.data / name / "chunking.template" if name == "conll2000" else None
    return Task(records("train"), records("test"), template)


def read(bench, name):
    with (gzip.open if name.endswith(".gz") else open)(bench.data / name, "rt", encoding="utf-8") as lines:
        if ".jsonl" in name:
            records = [json.loads(line) for line in lines]
        else:
            parse = conllu if ".conllu" in name else conll
            records = [parse(block) for blank, block in groupby(lines, str.isspace) if not blank]
    return records[:bench.size(None, QUICK_RECORDS)]


def conll(lines):
    tokens, *columns, labels = zip(*(line.rstrip("\n").split("\t" if "\t" in line else " ") for line in lines))
    return {"tokens": tokens, "labels": labels, **({"columns": columns} if columns else {})}


def as_conll(record):
    rows = zip(record["tokens"], *record.get("columns", []), record["labels"])
    return "".join(" ".join(row) + "\n" for row in rows) + "\n"


def conllu(lines):
    words = [cells for cells in (line.split("\t") for line in lines) if cells[0].isdigit()]
    return {"tokens": [cells[1] for cells in words], "labels": [cells[3] for cells in words]}


def without(records, *fields):
    return [{name: value for name, value in record.items() if name not in fields} for record in records]


def requests(records):
    return without(records, "labels", "spans", "source")


def tokens(records):
    return sum(len(record["labels"]) for record in records)
