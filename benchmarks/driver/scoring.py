"""One scorer for every side. An answer has labels, or for raw text spans with offsets."""
from collections import defaultdict


def chunks(labels):
    """(start, end, type) by conlleval's rules: an I- that continues nothing starts a chunk."""
    found = []
    for i, label in enumerate(labels):
        if label.startswith("I-") and found and found[-1][1:] == (i, label[2:]):
            found[-1] = (found[-1][0], i + 1, label[2:])
        elif label.startswith(("B-", "I-")):
            found.append((i, i + 1, label[2:]))
    return found


def score(gold, answers):
    """Span F1 in percent, or accuracy where there are no spans."""
    def spans(records):
        if "spans" in gold[0]:
            return {(i, s["start"], s["end"], s["label"]) for i, record in enumerate(records) for s in record["spans"]}
        return {(i, *chunk) for i, record in enumerate(records) for chunk in chunks(record["labels"])}

    wanted = spans(gold)
    if wanted:
        found = spans(answers)
        return 200 * len(wanted & found) / (len(wanted) + len(found))
    hits = [a == b for record, answer in zip(gold, answers, strict=True)
            for a, b in zip(record["labels"], answer["labels"], strict=True)]
    return 100 * sum(hits) / len(hits)


def calibration_error(gold, answers, bins=10):
    """The expected gap between the confidence of spans and the share that is right."""
    gaps = defaultdict(list)
    for record, answer in zip(gold, answers, strict=True):
        if "spans" in record:
            fields = ("start", "end", "label")
            wanted = [tuple(map(span.get, fields)) for span in record["spans"]]
        else:
            fields, wanted = ("tokenStart", "tokenEnd", "label"), chunks(record["labels"])
        for span in answer["spans"]:
            right = tuple(map(span.get, fields)) in wanted
            gaps[min(int(span["confidence"] * bins), bins - 1)].append(span["confidence"] - right)
    return sum(abs(sum(gap)) for gap in gaps.values()) / sum(map(len, gaps.values()))


def masking(gold, answers):
    """In percent: gold spans with a letter or digit left visible, and hidden letters and digits that are in gold spans."""
    def characters(records):
        return [{(i, at) for at in range(span["start"], span["end"]) if gold[i]["text"][at].isalnum()}
                for i, record in enumerate(records) for span in record["spans"]]

    secrets, hidden = characters(gold), set().union(*characters(answers))
    leaked = sum(not secret <= hidden for secret in secrets)
    return 100 * leaked / len(secrets), 100 * len(hidden & set().union(*secrets)) / max(1, len(hidden))
