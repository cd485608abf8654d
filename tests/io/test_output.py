import csv
import json
import os
import zipfile
from pathlib import Path

import networkx as nx
import polars as pl
import pytest

import linkcast as lc
from linkcast.io import check_output, read_pairs, replacing, write_table
from linkcast.io.write import tables
from linkcast.progress import Watcher, watching

RESULT = pl.DataFrame(
    {"source": ["007", 'a,"b"', "Zoë"], "target": ["NA", "x\ny", "<&>"], "score": [0.1 + 0.2, -1e-9, None]}
)
BLOCKS = [RESULT.clear(), RESULT[:1], RESULT[1:]]


@pytest.fixture
def notes():
    watcher, heard = Watcher(), []
    watcher.note = heard.append
    with watching(watcher):
        yield heard


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("out.csv", lambda path: pl.read_csv(path, schema=RESULT.schema)),
        ("OUT.CSV.GZ", lambda path: pl.read_csv(path, schema=RESULT.schema)),
        ("out.tsv", lambda path: pl.read_csv(path, schema=RESULT.schema, separator="\t")),
        ("out.parquet", pl.read_parquet),
        ("out.json", pl.read_json),
        ("out.jsonl", pl.read_ndjson),
        ("out.xlsx", pl.read_excel),
    ],
)
def test_each_format_gives_the_rows_back(tmp_path, name, read):
    write_table(BLOCKS, tmp_path / name)
    back = read(tmp_path / name)
    assert back.drop("score").equals(RESULT.drop("score"))
    assert back["score"].to_list() == [pytest.approx(0.1 + 0.2, rel=1e-15), -1e-9, None]
    assert list(tmp_path.iterdir()) == [tmp_path / name]
    assert read_pairs(tmp_path / name, lc.read(RESULT))[1].equals(RESULT["target"])


def test_no_rows_still_give_a_header(tmp_path, capfd):
    write_table([RESULT.clear()], None)
    assert capfd.readouterr().out == "source,target,score\n"
    write_table([RESULT.clear()], tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text()) == []
    write_table([RESULT.clear()], tmp_path / "out.xlsx")
    assert pl.read_excel(tmp_path / "out.xlsx", raise_if_empty=False).columns == RESULT.columns


FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =cmd|'/c calc'!A0"]
HARMLESS = ["@ana", "@ana@social.example", "-5", "-1.5e3", "+4915112345", "a=b", "-"]


def test_formulas_are_neutralised_in_csv_and_the_run_says_so(tmp_path):
    names = FORMULAS + HARMLESS
    with pytest.warns(lc.LinkcastWarning, match="^6 cells"):
        write_table([pl.DataFrame({"source": names, "target": "x"})], tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        assert [row[0] for row in csv.reader(file)][1:] == [f"'{name}" for name in FORMULAS] + HARMLESS


def test_a_neutralised_name_is_still_found(tmp_path):
    graph = lc.read([("=1+1", "x")])
    write_table([pl.DataFrame({"source": ["=1+1"], "target": ["x"]})], tmp_path / "out.csv")
    assert graph.nodes.find(read_pairs(tmp_path / "out.csv", graph)[0], "source").tolist() == [1]


def test_workbook_cells_are_text(tmp_path):
    frame = pl.DataFrame({"source": ["=1+1", "{=A1}", "http://a.example"], "target": [2**62, 1, 2]})
    write_table([frame], tmp_path / "out.xlsx")
    sheet = zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet
    assert b"hyperlink" not in sheet
    assert pl.read_excel(tmp_path / "out.xlsx").equals(frame.cast(pl.String))


def test_rows_past_a_sheets_end_go_to_the_next(tmp_path, monkeypatch, notes):
    monkeypatch.setattr(tables, "_SHEET_ROWS", 2)
    write_table(BLOCKS, tmp_path / "out.xlsx")
    sheets = pl.read_excel(tmp_path / "out.xlsx", sheet_id=0).values()
    assert [sheet["source"].to_list() for sheet in sheets] == [["007", 'a,"b"'], ["Zoë"]]
    assert "2 sheets" in notes[0]


def test_graphml_holds_known_and_predicted_links(tmp_path):
    graph = lc.read([("a<", "b\x07"), ("b\x07", "c")])
    asked = pl.DataFrame(
        {"source": ["a<", "c", "c", "c"], "target": ["c", "a<", "new", "b\x07"], "score": 0.5}
    )
    write_table([asked], tmp_path / "out.graphml", graph)
    back = nx.read_graphml(tmp_path / "out.graphml")
    back = nx.relabel_nodes(back, dict(back.nodes(data="label")))
    assert {"".join(sorted([u, v])): data for u, v, data in back.edges(data=True)} == {
        "a<b\ufffd": {"predicted": False},
        "b\ufffdc": {"predicted": False},
        "a<c": {"predicted": True, "score": 0.5},
        "cnew": {"predicted": True, "score": 0.5},
    }


@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "out.xlsx", "out.graphml"])
def test_a_failed_run_leaves_the_old_file_whole(tmp_path, name):
    def failing():
        yield RESULT
        assert (tmp_path / name).read_text() == "old"
        raise KeyboardInterrupt

    (tmp_path / name).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_table(failing(), tmp_path / name, lc.read(RESULT))
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "old")]


def test_replacing_keeps_links_and_permissions(tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.touch(0o600)
    link.symlink_to(real)
    with replacing(link) as temporary:
        temporary.write_text("new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o600)


def test_outputs_are_refused_before_the_work(tmp_path, saved):
    links = saved("a,b\n")
    (tmp_path / "alias.csv").symlink_to(links)
    os.link(links, tmp_path / "twin.csv")
    for name, cause in [
        ("links.csv", "is an input"),
        ("alias.csv", "is an input"),
        ("twin.csv", "is an input"),
        ("nowhere/out.csv", "no folder"),
        ("links.csv/out.csv", "no folder"),
        ("out.xslx", r"Did you mean '\.xlsx'"),
        ("x" * 300 + ".csv", "cannot be written"),
        ("", "is a folder"),
    ]:
        with pytest.raises(lc.LinkcastError, match=cause):
            check_output(tmp_path / name, [links, tmp_path / "absent.csv"], tables.TABLE_SUFFIXES)
    check_output(tmp_path / "out.csv", [links])
    assert not list(tmp_path.glob("*out*"))


def test_a_tilde_is_the_home_folder_in_every_path(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    write_table(BLOCKS, "~/out.csv")
    assert lc.read("~/out.csv").link_count == 3
    with pytest.raises(lc.LinkcastError, match="is an input"):
        check_output("~/out.csv", [tmp_path / "out.csv"])
    with pytest.raises(lc.LinkcastError, match="no such file"):
        lc.read("~$out.xlsx")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("suffix", tables.LINK_SUFFIXES)
def test_a_disk_that_fills_at_the_last_step_is_an_error_in_every_format(tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    path.symlink_to("/dev/full")
    rows = pl.DataFrame({"source": range(20_000), "target": range(1, 20_001)})
    with pytest.raises(lc.LinkcastError, match=r"cannot be written: .*No space left"):
        write_table([rows], path, lc.read(rows))
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", ["out.csv", "out.csv.gz"])
def test_a_result_that_cannot_take_its_name_is_kept(tmp_path, open_elsewhere, name):
    (tmp_path / name).write_text("old")
    open_elsewhere(name)
    with pytest.raises(lc.LinkcastError, match="cannot be replaced: Access is denied") as refusal:
        write_table(BLOCKS, tmp_path / name)
    (kept,) = tmp_path.glob(name.replace("out", "out-*"))
    assert f"kept as {kept}." in str(refusal.value)
    assert pl.read_csv(kept, schema=RESULT.schema).equals(RESULT)
    assert (tmp_path / name).read_text() == "old"


@pytest.mark.parametrize("command", ["predict", "compare"])
def test_a_file_that_is_open_elsewhere_costs_no_other(cli, open_elsewhere, command):
    lc.synthetic.collaborations(100).write_csv("links.csv")
    open_elsewhere("top.csv")
    run = cli(command, "links.csv", "--model", "jaccard", "--out", "top.csv", "--report", "top.html")
    assert run.code == 2
    assert "The result is kept as" in run.err.splitlines()[-1]
    assert Path("top.html").exists()
