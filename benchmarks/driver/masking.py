"""What masking a whole document costs beyond tagging its texts."""
import itertools
import json

from bench import LAUNCHER_JVM, java
from report import number, spread

# The messages in a ticket, and the sentences in its body.
SHAPES = {"A ticket": (2, 3), "Ten times the messages": (58, 1), "Ten times the body": (0, 59),
          "A hundred times the messages": (598, 1), "A body of 8,000 sentences, in windows": (0, 8_000)}
# The most sentences that the other side tags as one text, to stay within the limit on items.
PIECE = 2_000


def ticket(sentences, count, messages, length):
    """A document, and its texts."""
    subject, body = next(sentences), list(itertools.islice(sentences, length))
    replies = list(itertools.islice(sentences, messages))
    document = {"id": count, "priority": 2.5, "subject": subject, "body": " ".join(body), "tags": ["billing", "web"],
                "messages": [{"at": 1_700_000_000 + i, "internal": False, "text": text} for i, text in enumerate(replies)]}
    return document, [subject, *(" ".join(body[i:i + PIECE]) for i in range(0, length, PIECE)), *replies]


def run(bench, result):
    model = bench.train(bench.data / "pii/train.jsonl", {})
    test = [json.loads(line)["text"] for line in (bench.data / "pii/test.jsonl").read_text("utf-8").splitlines()]
    rows, repeats = [], bench.size(7, 1)
    with bench.worker(java("bench.Masking", model, options=["-Xms1g", *LAUNCHER_JVM])) as call:
        for title, (messages, length) in SHAPES.items():
            sentences = itertools.cycle(test)
            tickets = [ticket(sentences, count, messages, length)
                       for count in range(max(1, bench.size(8_100, 100) // (1 + messages + length)))]
            documents = bench.write(document for document, _ in tickets)
            files = {"documents": str(documents), "texts": str(bench.write(t for _, texts in tickets for t in texts))}
            # The first rounds warm up.
            rounds = [[call(side, **files)["seconds"] for side in ("mask", "tag")] for _ in range(3 + repeats)][3:]
            mask, tag = zip(*rounds)
            rows.append([title, number(documents.stat().st_size / len(tickets) / 1e3), spread(tag, 1e3 / len(tickets)),
                         spread(mask, 1e3 / len(tickets)), result.ratio(mask, tag)])
    result.table("masking-documents", ["Document", "KB", "Tag its texts, ms", "Mask it, ms", "×"], rows,
                 "Tickets made of the test sentences of `pii`, and a default model of its training set. Masking goes "
                 "from JSON bytes to JSON bytes, and tagging from strings to spans. One thread, without Kafka; the two "
                 f"take turns. Median (range) of {repeats}.")
