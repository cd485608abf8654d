"""Full disks, closed pipes and signals, met by a real process."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import linkcast as lc

resource = pytest.importorskip("resource", reason="needs POSIX limits and signals")

PREDICT = ("predict", "links.csv", "--model", "jaccard")


@pytest.fixture(autouse=True)
def links(cli, monkeypatch):
    lc.synthetic.collaborations(200).write_csv("links.csv")
    Path("temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(Path("temporary").resolve()))


def start(*arguments, room=None, **options):
    """Past `room` bytes, a file's writes fail as on a full disk."""

    def prepare():
        if room is not None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    options = {"stderr": subprocess.PIPE, "text": True, "preexec_fn": prepare, **options}
    return subprocess.run([sys.executable, "-m", "linkcast", *arguments], **options)


def left_behind():
    return {path.name for path in Path().rglob("*")} - {"links.csv", "temporary"}


@pytest.mark.parametrize("command", [PREDICT, ("inspect", "links.csv", "--json"), ("--version",)])
def test_unbuffered_output_that_is_cut_in_its_last_write_is_an_error(cli, command, monkeypatch):
    room = len(cli(*command).out.encode()) - 3
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    with Path("cut.csv").open("w") as out:
        run = start(*command, room=room, stdout=out)
    assert run.returncode == 2
    assert run.stderr.endswith("The result is incomplete.\n")


@pytest.mark.parametrize("name", ["top.xlsx", "top.parquet", "top.csv.gz", "top.json", "top.graphml"])
def test_a_full_disk_is_one_line_and_leaves_nothing(cli, name):
    cli(*PREDICT)  # so that the kernels are compiled
    run = start(*PREDICT, "--out", name, room=3000)
    assert run.returncode == 2
    assert run.stderr.splitlines()[-1].startswith(f"Error: {name} cannot be written: File too large")
    assert "Traceback" not in run.stderr
    assert not left_behind()


@pytest.mark.parametrize("both", [False, True], ids=["|", "2>&1 |"])
@pytest.mark.parametrize(
    "command",
    [
        (*PREDICT, "--report", "kept.html"),
        ("compare", *PREDICT[1:], "--report", "kept.html"),
        ("explain", "links.csv", "A", "B", *PREDICT[2:], "--plot", "kept.svg"),
    ],
    ids=lambda command: command[0],
)
def test_a_reader_that_leaves_early_costs_no_file(command, both):
    if command[0] == "explain":
        Path("links.csv").write_text("source,target\nA,C\nC,B\n")
    reader, writer = os.pipe()
    os.close(reader)
    run = start(*command, stdout=writer, stderr=writer if both else subprocess.PIPE)
    os.close(writer)
    assert left_behind() == {command[-1]}
    assert run.returncode == 0
    assert both or f"Wrote {command[-1]}" in run.stderr


def test_no_more_rows_are_made_once_the_reader_has_left():
    code = """
import itertools, polars, linkcast, linkcast.cli
rows = (polars.DataFrame({"row": [n]}) if n < 100 else 1 / 0 for n in itertools.count())
linkcast.Predictor.predict_blocks = lambda *_, **__: (polars.concat([it] * 10_000) for it in rows)
linkcast.cli.main()
"""
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.call([sys.executable, "-c", code, *PREDICT], stdout=writer) == 0
    os.close(writer)


def test_a_hang_up_that_nohup_ignores_stays_ignored(cli, monkeypatch):
    seen = []
    monkeypatch.setattr("linkcast.cli.inspect.answer", lambda _: seen.append(signal.getsignal(signal.SIGHUP)))
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        cli("inspect", "links.csv", "--json")
    finally:
        signal.signal(signal.SIGHUP, before)
    assert seen == [signal.SIG_IGN]


STOPPED_MIDWAY = """
import os, signal, sys, threading
from linkcast.api.predictor import Predictor
from linkcast.cli import main

number, whole = int(sys.argv.pop(1)), Predictor._suggestions
signal.signal(number, signal.SIG_DFL if number != signal.SIGINT else signal.default_int_handler)

def suggestions(self, asked, *rest):
    yield from whole(self, asked, *rest)
    if len(asked) > 8:
        # Each thread sends one, as an impatient user would.
        signal.pthread_kill(threading.main_thread().ident, number)
        threading.Event().wait(20)

Predictor._suggestions = suggestions
sys.modules["linkcast.api.predictor"]._SOURCES_PER_SHARD = 64
main()
"""


@pytest.mark.parametrize(
    ("stop", "where"),
    [
        (signal.SIGTERM, "--out=top.parquet"),
        (signal.SIGHUP, "--out=top.xlsx"),
        (signal.SIGTERM, "--shards=top"),
        (signal.SIGINT, "--shards=top"),
    ],
)
def test_a_signal_leaves_no_unfinished_file(stop, where):
    command = [sys.executable, "-c", STOPPED_MIDWAY, str(stop.value), *PREDICT, where, "--threads=2"]
    run = subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=300)
    assert run.returncode == (130 if stop == signal.SIGINT else -stop)
    assert run.stderr.endswith("Stopped.\n")
    assert left_behind() <= {"top", "_manifest.json", "_lock"}
