"""A part's results: Markdown tables for the docs, and ratios for the plot."""
import json
import math
import re
import sys
from statistics import median

NOTHING = "–"


class Result:
    def __init__(self, platform):
        self.platform = platform
        self.tables = {}
        self.ratios = {}
        self.figures = {}
        self.failure = None

    def table(self, name, header, rows, note):
        lines = [header, ["---"] + ["---:"] * (len(header) - 1), *rows]
        grid = "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
        self.tables[name] = f"{grid}\n\n{note}\n\n{self.platform}"

    def ratio(self, ours, theirs, plotted_as=None):
        """The cell for two sides' samples, paired in order; a lone sample is paired with each."""
        if not ours or not theirs:
            return NOTHING
        pairs = range(max(len(ours), len(theirs)))
        ratios = [ours[i % len(ours)] / theirs[i % len(theirs)] for i in pairs]
        if plotted_as:
            self.ratios[plotted_as] = ratios
        return spread(ratios)

    def save(self, directory, part):
        directory.mkdir(parents=True, exist_ok=True)
        (directory / f"{part}.json").write_text(json.dumps(vars(self), indent=1) + "\n")


def load(directory, part):
    """A part's last results, which are empty if it has never run."""
    result, file = Result(""), directory / f"{part}.json"
    if file.exists():
        vars(result).update(json.loads(file.read_text()))
    return result


def number(value):
    """To three significant digits."""
    if value == 0:
        return "0"
    places = 2 - math.floor(math.log10(abs(value)))
    return f"{round(value, places):,.{max(places, 0)}f}"


def spread(samples, scale=1):
    """The median, and the range in brackets."""
    if not samples:
        return NOTHING
    middle, low, high = (number(scale * pick(samples)) for pick in (median, min, max))
    return f"{middle} ({low}–{high})" if len(samples) > 1 else middle


def percentile(samples, percent):
    return sorted(samples)[math.ceil(len(samples) * percent / 100) - 1]


def rewrite(docs, tables):
    """Puts each table between its markers, in whichever page has them."""
    for name, table in tables.items():
        marker = f"<!-- table:{name} -->"
        pages = [page for page in docs.glob("*.md") if marker in page.read_text("utf-8")]
        if not pages:
            print(f"no page in {docs} has {marker}", file=sys.stderr)
        for page in pages:
            page.write_text(re.sub(f"{marker}.*?(?=<!-- /table -->)", lambda _: f"{marker}\n{table}\n",
                                   page.read_text("utf-8"), flags=re.DOTALL), "utf-8")


def plot(results, file):
    from matplotlib.figure import Figure  # Slow to import.

    ratios = {name: samples for result in results for name, samples in result.ratios.items()}
    figure = Figure(figsize=(9, 1.2 + 0.35 * len(ratios)), layout="constrained")
    axes = figure.subplots()
    for row, samples in enumerate(ratios.values()):
        axes.plot([min(samples), max(samples)], [row, row], "|-", color="C0")
        axes.plot(median(samples), row, "o", color="C0")
        axes.annotate(number(median(samples)), (max(samples), row), (8, 0), textcoords="offset points", va="center")
    axes.axvline(1, color="grey", linewidth=1)
    axes.set_yticks(range(len(ratios)), ratios)
    axes.set(xscale="log", ylim=(len(ratios) - 0.5, -0.5), xlabel="Times the peer's speed: median and range")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(x=0.12)
    figure.savefig(file, dpi=110)
