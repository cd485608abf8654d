"""Figures as objects, and the table as text."""

import io
from functools import cache
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from toys import community, graph_of, numbered

import linkcast as lc
from linkcast.report.paths import draw_paths

ODD = r"$x^$ a_b|<i>\c%"


@cache
def comparison():
    return lc.compare(community(), {ODD: "l3", "_hidden": "katz", "broken": lambda *_: 1 / 0})


def texts(figure):
    figure.savefig(io.BytesIO(), format="png", dpi=20)  # a formula would fail here
    return {text.get_text() for text in figure.findobj(Text)}


@pytest.mark.parametrize("name", ["verdict", "time", "roc"])
def test_figures_show_names_literally(name):
    figure = comparison().plot(name)
    assert isinstance(figure, Figure)
    assert {ODD, "_hidden", "popularity", "chance"} <= texts(figure)


@pytest.mark.parametrize(
    ("protocol", "kind"), [("sampled", "bipartite"), ("hard", "directed"), ("two-hop", "undirected")]
)
def test_every_protocol_has_every_figure(protocol, kind):
    figures = lc.compare(community(kind, people=150), "l3", protocol=protocol, test_share=0.4).figures()
    assert list(figures) == [
        "verdict",
        "time",
        "roc",
        "precision_recall",
        "precision_at_k",
        "by_degree",
        "degrees",
        "candidates",
        "new_links",
    ]
    assert sum(bar.get_height() for bar in figures["new_links"].axes[0].patches) > 5


def test_the_degree_distribution_counts_every_node():
    result = comparison()
    assert (
        sum(bar.get_height() for bar in result.plot("degrees").axes[0].patches) == result.statistics["nodes"]
    )
    with pytest.raises(lc.LinkcastError, match="Did you mean 'roc'"):
        result.plot("rock")


def test_a_notebook_gets_a_table_and_pictures():
    html = comparison()._repr_html_()
    assert "a_b|&lt;i&gt;" in html
    assert comparison().headline in repr(comparison())
    assert lc.fit(community(), "l3").plot()._repr_png_().startswith(b"\x89PNG")


def test_markdown_and_latex_escape_names_and_keep_failures():
    markdown, latex = comparison().to_markdown(), comparison().to_latex()
    assert r"| \$x^\$ a_b\|\<i\>\\c% " in markdown
    assert r"\$x\textasciicircum{}\$ a\_b\textbar{}\textless{}i\textgreater{}\textbackslash{}c\% & " in latex
    assert len({line.replace(r"\|", "").count("|") for line in markdown.splitlines()}) == 1
    assert f"{comparison().interval(ODD).value:.3f} ± " in markdown
    assert "broken & failed" in latex


def test_paths_are_drawn_with_their_names():
    graph = lc.read([("$x^$", "m"), ("m", "y"), ("$x^$", "p"), ("p", "q"), ("y", "q")], directed=True)
    source, target = (graph.nodes.names.index_of(name) for name in ("$x^$", "y"))
    assert texts(draw_paths(graph, source, target, graph.neighbors, graph.neighbors, 7)) >= {
        "$x^$",
        "y",
        "m",
        "p",
        "q",
    }
    assert "q" not in texts(draw_paths(graph, source, target, graph.successors, graph.predecessors, 7))
    apart = graph_of("ab cd")
    assert "No short path joins them." in texts(draw_paths(apart, 0, 2, apart.neighbors, apart.neighbors, 7))
    crowded = numbered(12, [(end, middle) for end in (0, 1) for middle in range(2, 12)])
    assert any(
        "there are more" in it
        for it in texts(draw_paths(crowded, 0, 1, crowded.neighbors, crowded.neighbors, 7))
    )


def test_characters_that_no_font_has_get_one_note_and_stay_in_an_svg(cli):
    name = "\U00013000"  # a hieroglyph
    Path("links.csv").write_text(f"Ana,{name}\n{name},Cy\n", "utf-8")
    runs = [
        cli("explain", "links.csv", "Ana", "Cy", "--model", "jaccard", "--plot", it)
        for it in ("a.png", "a.svg")
    ]
    assert [run.err.count("some are boxes") for run in runs] == [1, 0]
    assert f">{name}<" in Path("a.svg").read_text("utf-8")
