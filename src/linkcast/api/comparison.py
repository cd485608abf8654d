"""What `compare` returns: the results, and every form that they come in."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from linkcast.api.text_files import PAGE_SUFFIXES, Where, write_text
from linkcast.arrays import Array
from linkcast.evaluation.contest import Contest
from linkcast.evaluation.trial_file import arrays_of
from linkcast.graph import Graph
from linkcast.io import check_output, write_table, writing_to
from linkcast.io.write.tables import TABLE_SUFFIXES
from linkcast.report import tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RESULT_SUFFIXES = (*TABLE_SUFFIXES, ".md", ".tex")
SPLIT_SUFFIXES = (".npz",)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Contest):
    """See `table` and `verdict`; `plot`, `to_html` and `write` give figures, a page and files."""

    graph: Graph
    seed: int

    def __repr__(self) -> str:
        remarks = [*self.notes, *(f"{model} {note}" for model, note in self.failures.items())]
        return "\n".join([self.headline, self.grounds, "", self.to_markdown(), *remarks])

    def _repr_html_(self) -> str:
        return tables.notebook_view(self)

    def plot(self, name: str = "verdict") -> "Figure":
        """One of `figures`, by name."""
        from linkcast.report.compare_figures import figure

        return figure(self, name)

    def figures(self) -> dict[str, "Figure"]:
        """Every figure of the report."""
        from linkcast.report.compare_figures import available

        return {name: self.plot(name) for name in available(self)}

    def to_html(self, path: Where | None = None, title: str = "") -> str:
        """The report as one self-contained page, also written to `path` if given."""
        from linkcast.report.compare_page import compare_page

        return write_text(compare_page(self, self.graph, self.seed, title), path, PAGE_SUFFIXES)

    def to_markdown(self) -> str:
        return tables.markdown(self)

    def to_latex(self) -> str:
        return tables.latex(self)

    def write(self, path: Where) -> None:
        """Write the table in the format of the extension, such as .csv, .json, .md, .tex or .xlsx."""
        path = Path(path)
        check_output(path, suffixes=RESULT_SUFFIXES)
        as_text = {".md": self.to_markdown, ".tex": self.to_latex}
        if (suffix := path.suffix.lower()) in as_text:
            write_text(as_text[suffix](), path, RESULT_SUFFIXES)
        else:
            write_table([self.table], path)

    def split_arrays(self) -> dict[str, Array]:
        return arrays_of(self.graph, self.trials)

    def save_split(self, path: Where) -> None:
        """Write every repeat's links and non-links to a .npz file, for `compare(split=path)`."""
        with writing_to(path, SPLIT_SUFFIXES) as temporary, temporary.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, **self.split_arrays())
