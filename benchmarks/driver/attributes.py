"""The peers' input: a CRF++ template's features, or those of tagstream's features=basic."""
import re
from itertools import groupby

MACRO = re.compile(r"%x\[(-?\d+),(\d+)]")
# Letters, digits, or any other character alone.
TOKEN = re.compile(r"\d+|[^\W\d_]+|\S")


def extractor(task):
    """A function from a record to each item's attributes."""
    if not task.template:
        return default_attributes
    rules = [[(int(column), int(offset)) for offset, column in MACRO.findall(line)]
             for line in task.template.read_text().splitlines() if line.startswith("U")]
    return lambda record: expand(rules, [record["tokens"], *record["columns"]])


def expand(rules, columns):
    """A rule is a list of (column, offset); an empty one is a bias."""
    size = len(columns[0])

    def cell(column, at):
        return columns[column][at] if 0 <= at < size else "<start>" if at < 0 else "<end>"

    return [[f"{number}:" + "|".join(cell(column, item + offset) for column, offset in rule)
             for number, rule in enumerate(rules)] for item in range(size)]


def default_attributes(record):
    if "features" in record:
        return [{**item, "bias": 1} for item in record["features"]]
    if "text" in record:
        text, tokens = record["text"], tokenise(record)
        attached = [str(bool(text[token.start() - 1:token.start()].strip())) for token in tokens]
        return word_attributes([token[0] for token in tokens], [attached])
    return word_attributes(record["tokens"], record.get("columns", []))


def word_attributes(tokens, extra):
    words = [token.lower() for token in tokens]
    affixes = [[word[cut] for word in words] for n in (1, 2, 3) for cut in (slice(n), slice(-n, None))]
    columns = [words, *affixes, [shape(token) for token in tokens], *extra]
    rules = [[], [(0, -1), (0, 0)], [(0, 0), (0, 1)]]
    for column in range(len(columns)):
        reach = 2 if column == 0 else 0 if column <= len(affixes) else 1
        rules += [[(column, offset)] for offset in range(-reach, reach + 1)]
    return expand(rules, columns)


def shape(token):
    def kind(char):
        return "9" if char.isdigit() else "A" if char.isupper() else "a" if char.isalpha() else char

    return "".join(run for run, _ in groupby(token, kind))


def tokenise(record):
    return list(TOKEN.finditer(record["text"]))
