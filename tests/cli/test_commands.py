import io
import json
import os
import signal
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import polars as pl
import pytest

import linkcast as lc
from linkcast.cli.terminal import show

SMALL = "source,target\nAna,Bo\nBo,Cy\nAna,Di\nDi,Cy\nCy,Eli\nBo,Ana\nEli,Eli\n"


@pytest.fixture
def small(cli):
    Path("small.csv").write_text(SMALL)
    return "small.csv"


@pytest.fixture
def network(cli):
    lc.synthetic.collaborations(200).write_csv("network.csv")
    return "network.csv"


def frame(text):
    return pl.read_csv(io.StringIO(text))


def test_predict_pipes_csv_and_ends_with_its_back_test(cli, network):
    run = cli("predict", network, "--top", 3, "--model", "auto:effort=0.1")
    table = frame(run.out)
    assert table.columns == ["source", "target", "rank", "score", "probability", "reason"]
    assert table.group_by("source").len()["len"].unique().to_list() == [3]
    assert table["probability"].is_between(0, 1, "none").all()
    assert "Of the 100 surest suggestions" in run.err
    assert "the link appears within" in run.err


def test_for_and_for_file_give_those_nodes_in_order(cli, small):
    Path("who.txt").write_text("Eli\nBo\n")
    run = cli("predict", small, "--for", "Bo", "--for-file", "who.txt", "--top", 1)
    assert frame(run.out).select("source", "target").rows() == [("Bo", "Di"), ("Eli", "Bo")]
    assert "too small to learn from" in run.err


def test_score_keeps_the_order_and_counts_strangers_and_known_links(cli, small):
    Path("pairs.csv").write_text("source,target\nCy,Ana\nZed,Ana\nAna,Bo\nCy,Ana\n")
    run = cli("score", small, "--pairs", "pairs.csv", "--model", "common_neighbors")
    assert frame(run.out).select("source", "score").rows() == [("Cy", 2), ("Zed", 0), ("Ana", 0), ("Cy", 2)]
    assert "1 name, such as 'Zed'" in run.err
    assert "Already linked: 1 pair" in run.err


def test_inspect_accounts_for_every_row(cli, small):
    seen = json.loads(cli("inspect", small, "--json").out)
    assert (seen["nodes"], seen["links"], seen["rows"], seen["merged_rows"]) == (5, 5, 7, 1)
    assert seen["skipped_rows"] == {"self-loops": 1}


def test_explain_prints_paths_and_draws_them(cli, small):
    run = cli("explain", small, "Ana", "Cy", "--plot", "why.png")
    assert "Ana - Bo - Cy" in run.out
    assert Path("why.png").read_bytes().startswith(b"\x89PNG")


def test_a_saved_model_predicts_alike_and_applies_to_a_newer_table(cli, network):
    model = ["--model", "auto:effort=0.1"]
    assert cli("fit", network, *model, "--out", "m.linkcast").code == 0
    assert cli("predict", "m.linkcast", "--threads", 1).out == cli("predict", network, *model).out
    with Path(network).open("a") as rows:
        rows.write(f"Newcomer,{pl.read_csv(network)['source'][0]},2025-01-01\n")
    assert len(frame(cli("predict", network, "--model", "m.linkcast", "--for", "Newcomer").out)) == 10


def test_models_lists_every_model_with_its_settings(cli):
    table = frame(cli("models").out)
    assert table["model"].to_list() == list(lc.models.MODELS)
    assert "beta=0.05" in table.filter(model="katz")["settings"].item()


@pytest.mark.parametrize(
    ("content", "arguments", "cause"),
    [
        ("", [], "empty"),
        ("name\nAna\nBo\n", [], "column"),
        ("source,target,date\na,b,2021-01-05\nb,c,soon\n", [], "soon"),
        (SMALL, ["--model", "kats"], "Did you mean 'katz'"),
        (SMALL, ["--model", "katz:alpha=1"], "Its settings are"),
        (SMALL, ["--model", "katz:beta=lots"], "beta must be a number"),
        (SMALL, ["--model", "katz:beta=nan"], "beta must be above 0"),
        (SMALL, ["--model", "jaccard", "--bipartite"], "l3"),
        (SMALL, ["--for", "Anna"], "Did you mean 'Ana'"),
        (SMALL, ["--horizon", "3"], "--time"),
        (SMALL, ["--missing", "1.5"], "between 0 and 1"),
        (SMALL, ["-o", "bad.csv"], "is an input"),
        (SMALL, ["--for", "Ana", "Lima"], "Put quotes around"),
        (SMALL, ["top.csv"], "such as --out"),
    ],
)
def test_bad_input_exits_2_with_the_cause(cli, content, arguments, cause):
    Path("bad.csv").write_text(content)
    run = cli("predict", "bad.csv", *arguments)
    assert (run.code, run.out) == (2, "")
    assert cause in run.err
    assert Path("bad.csv").read_text() == content


def test_an_address_and_a_misplaced_model_are_told_from_missing_files(cli, small):
    assert "Download it first" in cli("inspect", "https://example.invalid/links.csv").err
    cli("fit", small, "--model", "jaccard", "--out", "m.linkcast")
    assert "as --model beside a newer table" in cli("predict", small, "m.linkcast").err
    assert "is an input" in cli("fit", small, "--model", "m.linkcast", "--out", "m.linkcast").err


def test_version_and_short_help(cli):
    assert cli("--version").out == f"linkcast {version('linkcast')}\n"
    assert cli("predict", "-h").out == cli("predict", "--help").out


def test_a_pipe_gets_utf_8_whatever_the_locale(cli):
    Path("links.csv").write_text("甲,乙\nAna,Bo\n", "utf-8")
    command = [sys.executable, "-m", "linkcast", "inspect", "links.csv", "--header"]
    run = subprocess.run(command, capture_output=True, env={**os.environ, "PYTHONIOENCODING": "cp1252"})
    assert "'甲', '乙'" in run.stdout.decode()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_behind_standard_output_is_an_error_without_a_traceback(small):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "linkcast", "inspect", small]
        run = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert "No space left" in run.stderr


def test_names_stay_text_in_a_terminal(capfd):
    show([pl.DataFrame({"source": ["[bold]x[/]", "\x1b[2Jy", ":smile:"]})])
    assert capfd.readouterr().out.split() == ["source", "[bold]x[/]", r"\x1b[2Jy", ":smile:"]


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "linkcast", "predict", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "polars", "numba", "scipy", "matplotlib", "torch"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_an_interrupt_stops_the_run_and_leaves_the_old_output(cli, network):
    Path("top.csv").write_text("old")
    command = [sys.executable, "-m", "linkcast", "predict", network, "--out", "top.csv"]

    def heed_interrupts():  # a shell ignores them for its background jobs, and children inherit that
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed_interrupts) as process:
        assert process.stderr.readline().startswith("Read ")
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert Path("top.csv").read_text() == "old"


def test_the_demo_says_that_it_is_synthetic_and_writes_its_report(cli):
    run = cli("demo")
    assert run.code == 0
    assert "synthetic" in run.err
    assert " shared: " in run.out
    assert "synthetic" in Path("linkcast-demo.html").read_text("utf-8")


def test_embeddings_go_by_the_model_that_a_search_chose():
    tuned = lc.fit(lc.synthetic.collaborations(60), lc.Tuned("katz", trials=2))
    with pytest.raises(lc.LinkcastError, match="katz has no node embeddings"):
        tuned.embeddings()


def test_without_dask_a_cluster_says_how_to_install_it(cli, small, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    run = cli("predict", small, "--shards", "top", "--cluster", "nowhere")
    assert (run.code, "pip install distributed" in run.err) == (2, True)
