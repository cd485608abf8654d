import gzip
import io
import json
from dataclasses import replace
from itertools import combinations

import numpy as np
import polars as pl
import pytest

import linkcast as lc
from linkcast.graph import Split
from linkcast.graph.split import between
from linkcast.io import limits
from linkcast.io.bibliography import records

PAPERS = [
    {"title": "Walks on the graph", "authors": ["Ana Lee", "Bo Roy", "Cy Wu"], "year": 2001},
    {"title": "Graph paths", "authors": ["Ana Lee"], "year": 2002},
    {"title": "Paths, again", "authors": ["Bo Roy", "Ana Lee"], "year": 2002},
    {"title": "Solitude", "authors": ["Éa Oh"], "year": 2003},
    {"title": "Late scores", "authors": ["Cy Wu", "Di Ng"], "year": 2003},
]


def lines(papers):
    return "".join(json.dumps(record) + "\n" for record in papers)


def read(text, **options):
    return lc.read(io.StringIO(text), **options)


def described(graph):
    """The dated rows, and each node's papers and keywords."""
    names, rows, papers = graph.nodes.names.to_list(), graph.rows, graph.papers
    links = sorted(
        (*sorted([names[u], names[v]]), t)
        for u, v, t in zip(rows.source, rows.target, rows.time, strict=True)
    )
    counts = zip(names, papers.counts(graph.size), papers.keywords(graph.size).count_nonzero(1), strict=True)
    return links, {name: (written, words) for name, written, words in counts if written}


CLEAN = (
    [
        ("Ana Lee", "Bo Roy", 2001),
        ("Ana Lee", "Bo Roy", 2002),
        ("Ana Lee", "Cy Wu", 2001),
        ("Bo Roy", "Cy Wu", 2001),
        ("Cy Wu", "Di Ng", 2003),
    ],
    {"Ana Lee": (3, 4), "Bo Roy": (2, 4), "Cy Wu": (2, 4), "Di Ng": (1, 2), "Éa Oh": (1, 1)},
)
OBJECTS = [
    {**it, "authors": [{"name": name, "id": len(name) * ord(name[0])} for name in it["authors"]]}
    for it in PAPERS
]


def table(spell, header="title,authors,year"):
    return (
        header + "\n" + "".join(f'"{it["title"]}","{spell(it["authors"])}",{it["year"]}\n' for it in PAPERS)
    )


@pytest.mark.parametrize(
    "text",
    [
        lines(PAPERS),
        lines(PAPERS[::-1]),
        "\ufeff" + lines(PAPERS).replace("\n", "\r\n\r\n"),
        lines(OBJECTS),
        lines(
            {**it, "year": str(it["year"]), "authors": [*it["authors"], it["authors"][0], " "]}
            for it in PAPERS
        ),
        "[\n" + ",".join(json.dumps(it) + "\n" for it in OBJECTS) + "]\n",
        json.dumps(PAPERS),
        json.dumps(OBJECTS, indent=2),
        table("; ".join),
        table("|".join, "Title,Author,Publication Year"),
        table(", ".join),
        table(" and ".join),
        table(lambda names: " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))),
        table(str),
    ],
    ids=range(14),
)
def test_every_layout_gives_the_same_graph(text, tmp_path):
    plain, packed = tmp_path / "papers.txt", tmp_path / "papers.gz"
    plain.write_bytes(text.encode())
    packed.write_bytes(gzip.compress(text.encode()))
    for graph in read(text), lc.read(plain), lc.read(packed):
        assert described(graph) == CLEAN
        assert graph.present.all()


def test_frames_and_records_are_bibliographies_too():
    for data in PAPERS, pl.DataFrame(PAPERS), pl.DataFrame(PAPERS).to_pandas():
        assert described(lc.read(data)) == CLEAN


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("Lee, Ana and Roy, Bo and others", {"Lee, Ana", "Roy, Bo"}),
        ("Lee, A.; Roy, B.", {"Lee, A.", "Roy, B."}),
        ("Lee, A., Roy, B.-C. and Wu, C. D.", {"Lee, A.", "Roy, B.-C.", "Wu, C. D."}),
        ("Lee A., Roy B.", {"Lee A.", "Roy B."}),
        ("A. Lee, B. Roy, Jr., and C. Wu", {"A. Lee", "B. Roy, Jr.", "C. Wu"}),
    ],
)
def test_commas_within_names_do_not_part_them(cell, names):
    assert set(read(f'authors,year\n"{cell}",2001\n').nodes.names) == names


def test_a_row_per_author_is_an_ordinary_table_of_links():
    graph = read('author,paper\n"Lee, Ana",p1\n"Roy, Bo",p1\n')
    assert (graph.papers, graph.link_count) == (None, 2)


def test_several_files_are_one_bibliography_in_any_batches(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(records, "_BATCH", 2)
    (tmp_path / "a.json").write_text(lines(OBJECTS[:4]))
    (tmp_path / "b.json.gz").write_bytes(gzip.compress(lines(OBJECTS[4:]).encode()))
    assert described(lc.read(["a.json", "b.json.gz"])) == CLEAN
    assert '"nodes": 5, "links": 4' in cli("inspect", "a.json", "b.json.gz", "--json").out
    run = cli("predict", "a.json", "b.json.gz", "--for", "Di Ng", "--model", "adamic_adar")
    assert "Di Ng,Ana Lee" in run.out
    (tmp_path / "c.csv").write_text("source,target,year\na,b,2001\n")
    assert "differ in their layout" in cli("inspect", "a.json", "c.csv").err


def test_an_id_is_one_person_whatever_the_name():
    teams = [
        [{"id": "1", "name": "Wei Wang"}, {"id": "2", "name": "Wei Wang"}],
        [{"id": "3", "name": "A. Lee"}, {"id": "1", "name": "Wei Wang"}],
        [{"id": "3", "name": "Ana Lee"}, {"id": "", "name": "Bo"}],
        [{"id": "3", "name": "Ana Lee"}, {"id": "4"}],
    ]
    text = lines({"authors": team, "year": 2000} for team in teams)
    assert set(read(text).nodes.names) == {"Wei Wang (1)", "Wei Wang (2)", "Ana Lee", "Bo", "4"}
    assert set(read(text, name_by="id").nodes.names) == {"1", "2", "3", "4", "Bo"}


def test_unusable_papers_are_counted_and_skipped():
    crowd = [f"N{number}" for number in range(5000)]
    extra = [{"year": 2001}, {"authors": [], "year": 2001}, {"authors": crowd, "year": 2001}]
    extra += [{"authors": ["X", "Y"]}, {"authors": ["X", "Y"], "year": 0}]
    expected = {"papers without authors": 2, "papers without a year": 2, "papers of more than 200 authors": 1}
    frame = pl.DataFrame(extra + PAPERS).with_columns(pl.col("authors").list.join(";"))
    for graph in read(lines(extra + PAPERS)), read(frame.write_csv()):
        assert (described(graph), graph.reading.skipped) == (CLEAN, expected)
    assert read(lines([{"authors": crowd[: limits.AUTHORS], "year": 2001}])).link_count == 19_900


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"authors": ["A", "B"], "ye', "line 3: this is not JSON"),
        (b'{"authors": ["\xe9"]}', "line 3: this is not UTF-8"),
        (b'{"authors": "A; B", "year": 2000}', "line 3: the authors are 'A; B', not a list"),
        (b'{"authors": [["A"]], "year": 2000}', "line 3: the author"),
        (b'{"authors": ["A"], "year": "soon"}', "line 3: 'soon' is not a year"),
        (b"17", "line 3: '17' is not a paper"),
    ],
)
def test_a_broken_line_is_named(line, message, cli, tmp_path):
    (tmp_path / "p.jsonl").write_bytes(lines(PAPERS[:2]).encode() + line + b"\n" + lines(PAPERS).encode())
    run = cli("inspect", "p.jsonl")
    assert run.code == 2
    assert f"p.jsonl, {message}" in " ".join(run.err.split())


def test_a_download_cut_short_is_refused(papers, tmp_path):
    (tmp_path / "p.gz").write_bytes(gzip.compress(papers.write_ndjson().encode() * 60)[:-50])
    with pytest.raises(lc.LinkcastError, match="cut short"):
        lc.read(tmp_path / "p.gz")


def test_flags_that_cannot_apply_are_refused_and_dates_can_be_declined():
    with pytest.raises(lc.LinkcastError, match="is a bibliography"):
        read(lines(PAPERS), directed=True)
    undated = lines({"authors": it["authors"]} for it in PAPERS)
    with pytest.raises(lc.LinkcastError, match="time='none'"):
        read(undated)
    graph = read(undated, time="none")
    assert (graph.link_count, graph.dated, graph.papers) == (4, False, None)


def test_a_cut_in_time_is_the_bibliography_of_that_time(papers, graph):
    observed = Split.at_time(between(graph, 2002, 2010), 2007).observed
    assert described(observed) == described(lc.read(papers.filter(pl.col("year").is_between(2002, 2006))))
    assert observed.papers.per_row(observed.papers.time).tolist() == observed.rows.time.tolist()


def test_no_paper_betrays_a_link_hidden_at_random(graph):
    assert Split.at_random(graph, 0.01, np.random.default_rng(0)).observed.papers is None
    assert replace(graph, rows=graph.rows[:0]).papers.counts(graph.size).sum() == 0


def test_papers_are_saved_with_a_model_and_checked_on_loading(tmp_path):
    graph = lc.read(PAPERS)
    lc.fit(graph, "jaccard").save(tmp_path / "m.linkcast")
    assert described(lc.load(tmp_path / "m.linkcast").graph) == CLEAN
    predictor = lc.fit(graph, "jaccard")
    graph.papers.authors.indices[3] = 99  # of a paper without pairs, so the rows cannot show it
    predictor.save(tmp_path / "m.linkcast")
    with pytest.raises(lc.LinkcastError, match="the papers' authors"):
        lc.load(tmp_path / "m.linkcast")


def test_real_aminer_lines(data):
    path = data / "aminer" / "v10-1k.jsonl"
    teams = [
        {name.strip() for name in json.loads(line).get("authors", [])}
        for line in path.read_bytes().splitlines()
    ]
    graph = lc.read(path)
    assert set(graph.nodes.names) == set().union(*teams)
    assert graph.link_count == len({pair for team in teams for pair in combinations(sorted(team), 2)})
