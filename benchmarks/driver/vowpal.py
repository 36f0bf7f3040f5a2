"""Vowpal Wabbit as the online peer: one pass of its learning to search."""
from time import perf_counter

import attributes
import scoring

# Characters that its text format reserves.
ESCAPES = str.maketrans({":": "\u00a6", "|": "\u00a7"})


class VowpalWabbit:
    """One task, with its attributes written out before anything is timed."""

    def __init__(self, bench, task):
        self.test, self.directory = task.test, bench.directory()
        self.labels = sorted({label for record in task.train for label in record["labels"]})
        numbers = {label: number for number, label in enumerate(self.labels, 1)}
        extract = attributes.extractor(task)
        for name, records in (("train", task.train), ("test", task.test)):
            with (self.directory / name).open("w", encoding="utf-8") as out:
                for record in records:
                    for label, item in zip(record["labels"], extract(record)):
                        features = " ".join(item).translate(ESCAPES)
                        print(numbers[label] if name == "train" else "", "|", features, file=out)
                    print(file=out)

    def fit(self):
        """Gives the seconds that it took to read the file, learn and write the model."""
        return self._run("--data", self.directory / "train", "--final_regressor", self.directory / "model",
                         "--search_task", "sequence", "--search", len(self.labels), "--bit_precision", 24,
                         "--search_rollout", "none")

    def score(self):
        predictions = self.directory / "predictions"
        self._run("--data", self.directory / "test", "--initial_regressor", self.directory / "model", "--testonly",
                  "--predictions", predictions)
        lines = filter(str.strip, predictions.read_text().splitlines())
        return scoring.score(self.test, [{"labels": [self.labels[int(number) - 1] for number in line.split()]}
                                         for line in lines])

    @staticmethod
    def _run(*arguments):
        # In this process, so that it is not charged with starting Python.
        from vowpalwabbit import Workspace

        start = perf_counter()
        Workspace(arg_list=[*map(str, arguments), "--quiet"]).finish()
        return perf_counter() - start
