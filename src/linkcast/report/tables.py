"""A comparison's table for reading: the metrics that matter under its protocol, each with its margin."""

import re
from typing import NamedTuple

from linkcast.evaluation.contest import SAME_PERIOD, Contest
from linkcast.report.pages import render

_LATEX = {
    **{mark: f"\\{mark}" for mark in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
}


class Cell(NamedTuple):
    value: str
    margin: str = ""
    best: bool = False

    def __str__(self) -> str:
        return f"{self.value} ± {self.margin}" if self.margin else self.value


class Row(NamedTuple):
    model: str
    cells: list[Cell]
    """One per metric, then one per timing."""


def main_metrics(contest: Contest) -> list[str]:
    """The verdict's metric first."""
    top = contest.top
    usual = {
        "ranking": [f"recall@{top}", f"precision@{top}", f"ndcg@{top}", "mrr", "auc"],
        "sampled": ["auc", "ap", "mrr", f"hits@{top}"],
        "hard": ["mrr", f"hits@{top}", "auc", "ap"],
        "two-hop": [f"precision@{top}", f"recall@{top}", "source_auc", "auc", "ap"],
    }
    return list(dict.fromkeys([contest.metric, *usual[contest.trials[0].protocol]]))


def rows(contest: Contest, metrics: list[str]) -> list[Row]:
    """The models that finished. One that had same-period labels says so in its name."""
    intervals = {model: [contest.interval(model, it) for it in metrics] for model in contest.marks}
    best = [max(it.value for it in column) for column in zip(*intervals.values(), strict=True)]
    found = []
    for model, line in intervals.items():
        cells = [
            Cell(contest.shown(value, it), contest.shown(max(high - value, value - low), it), value == most)
            for it, (value, low, high), most in zip(metrics, line, best, strict=True)
        ]
        result = contest.results[model]
        label = f"{model} (same-period labels)" if SAME_PERIOD in result.note else model
        found.append(Row(label, [*cells, *(Cell(_seconds(getattr(result, it))) for it in contest.timings)]))
    return found


def _seconds(seconds: float | None) -> str:
    return "" if seconds is None else f"{seconds:,.{0 if seconds >= 100 else 1 if seconds >= 1 else 3}f}"


def _grid(contest: Contest) -> tuple[list[str], list[Row]]:
    metrics = main_metrics(contest)
    header = ["model", *metrics, *contest.timings]
    failed = [Row(model, [Cell("failed"), *[Cell("")] * (len(header) - 2)]) for model in contest.failures]
    return header, rows(contest, metrics) + failed


def markdown(contest: Contest) -> str:
    def escaped(text: str) -> str:
        # Between letters an underscore is plain already.
        return re.sub(r"[\\`*\[\]<>|$&~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))

    header, body = _grid(contest)
    lines = [header, *([escaped(row.model), *map(str, row.cells)] for row in body)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    padded = ([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in padded)


def latex(contest: Contest) -> str:
    """A plain `tabular` that needs no package, with each column's best in bold."""

    def escaped(text: str) -> str:
        return " ".join(text.split()).translate(str.maketrans(_LATEX))

    def typeset(cell: Cell) -> str:
        value = rf"\textbf{{{cell.value}}}" if cell.best else cell.value
        return rf"{value} $\pm$ {cell.margin}" if cell.margin else value

    header, body = _grid(contest)
    lines = [
        rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}",
        r"\hline",
        " & ".join(map(escaped, header)) + r" \\",
        r"\hline",
        *(" & ".join([escaped(row.model), *map(typeset, row.cells)]) + r" \\" for row in body),
        r"\hline",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def notebook_view(contest: Contest) -> str:
    metrics = main_metrics(contest)
    return render("notebook.html", contest=contest, metrics=metrics, lines=_grid(contest)[1])
