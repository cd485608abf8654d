"""Input past a limit is refused, and any bytes give a graph or our own error."""

import contextlib
import csv
import gzip
import io
import re
import subprocess
import sys
import zipfile

import networkx as nx
import numpy as np
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

import linkcast as lc
from linkcast.graph import build
from linkcast.io import limits, read_names, read_pairs

LAUGHS = '<?xml version="1.0"?><!DOCTYPE g [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]><graphml>&b;</graphml>'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a," + "b" * 10_001, "longer than a name may be"),
        ("a," * 20_001, "the limit is 20,000"),
        ("a," * 10_000 + "\na,b" * 10_000, "nearly all empty"),
        (LAUGHS, "entity"),
        ("<graphml>" + "<a>" * 200, "nest deeper"),
        ("graph [" + "a [" * 5000, "GML"),
        ("[" * 100_000, "JSON"),
        ("%%MatrixMarket matrix coordinate pattern general\n2000000000 2000000000 1\n1 2\n", "declares"),
        ("%%MatrixMarket matrix coordinate pattern general\n9 9 9000000000\n1 2\n", "declares"),
        ("%%MatrixMarket matrix coordinate pattern general\n9999999 10000000 1\n1 2\n", "declares"),
        (
            "%%MatrixMarket matrix coordinate pattern general\n2000000 2000000 30000\n" + "1 2\n" * 30_000,
            "declares",
        ),
        ("*Vertices 900000\n*Edges\n1 2\n", "declares"),
        ("*Vertices 900000000\n*Edges\n1 2\n", "declares"),
    ],
    ids=lambda text: text[:20],
)
def test_past_a_limit(read, text, cause):
    with pytest.raises(lc.LinkcastError, match=cause):
        read(text)


def test_a_file_that_unpacks_too_far(read, monkeypatch):
    monkeypatch.setattr(limits, "_ALWAYS_UNPACKED", 1 << 20)
    with pytest.raises(lc.LinkcastError, match="unpacks to more than 1 MiB"):
        read(gzip.compress(b"a,b\n" * (1 << 19)))


def far_cell(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "b"])
        sheet.write(1_000_000, 18, "x")


def far_cell_without_an_address(path):
    far_cell(path)
    with zipfile.ZipFile(path) as book:
        members = {name: re.sub(rb'<c r="\w+"', b"<c", book.read(name)) for name in book.namelist()}
    with zipfile.ZipFile(path, "w") as book:
        for name, content in members.items():
            book.writestr(name, content.replace(b"</row>", b"<c><v>1</v></c>" * 30 + b"</row>"))


def one_long_text_in_many_cells(path):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet().write_column(0, 0, ["x" * 30_000] * 40_000)


def repeated_cells(path):
    row = (
        '<table:table-row table:number-rows-repeated="1000000">'
        '<table:table-cell table:number-columns-repeated="90" office:value-type="float" office:value="1"/>'
        "</table:table-row>"
    )
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("content.xml", f"<table:table>{row}</table:table>")


def one_long_name(path):
    names = pa.DictionaryArray.from_arrays(np.repeat([0, 1], [500, 100_000]), ["a", "x" * 9999])
    parquet.write_table(pa.table({"source": names, "target": names}), path, store_schema=False)


def one_long_name_by_prefixes(path):
    with parquet.ParquetWriter(
        path, pa.schema({"source": pa.string()}), use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY"
    ) as writer:
        for _ in range(50):
            writer.write_table(pa.table({"source": ["x" * 9999] * 2000}))


def many_nodes(path):
    path.write_text("%%MatrixMarket matrix coordinate pattern general\n9999999 10000000 1\n1 2\n")


PEAK = """
import sys, linkcast as lc
def peak():
    return int(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1]) >> 10
lc.read([(1, 2)])
before = peak()
for path in sys.argv[1:]:
    try:
        print(lc.read(path))
    except lc.LinkcastError as error:
        print(peak() - before, "limit" in str(error))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the peak is read from /proc")
def test_small_files_that_stand_for_gigabytes_are_refused_in_little_memory(tmp_path):
    makers = [far_cell, far_cell_without_an_address, one_long_text_in_many_cells, repeated_cells]
    makers += [one_long_name, one_long_name_by_prefixes, many_nodes]
    paths = [tmp_path / make.__name__ for make in makers]
    for make, path in zip(makers, paths, strict=True):
        make(path)
    run = subprocess.run([sys.executable, "-c", PEAK, *paths], capture_output=True, text=True, check=True)
    megabytes, refused = zip(*map(str.split, run.stdout.splitlines()), strict=True)
    assert refused == ("True",) * len(paths)
    assert max(map(int, megabytes)) < 300


names = st.text(
    st.characters(exclude_categories=["C", "Z", "M"]) | st.sampled_from(' ,;"\t|#'), min_size=1, max_size=6
)
names = names.map(str.strip).filter(lambda name: name and not name.startswith(("#", "%", "//", "```")))
AS_WRITTEN = {"na_values": [], "list_separator": "none"}


@settings(max_examples=100)
@given(
    pairs=st.lists(st.tuples(names, names).filter(lambda pair: pair[0] != pair[1]), min_size=1, max_size=8),
    separator=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8-sig", "utf-16"]),
)
def test_what_the_csv_module_writes_comes_back(rows, pairs, separator, line_end, quoting, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting).writerows(
        [("source", "target"), *pairs]
    )
    assert rows(lc.read(io.BytesIO(text.getvalue().encode(encoding)), **AS_WRITTEN)) == sorted(pairs, key=str)


PIECES = [
    *',,,;\t  |""\n\n\n\r#%{}[]:-./0012',
    "a",
    "b",
    "é",
    "\0",
    "source",
    "target",
    "weight",
    "date",
    "id",
    "NA",
    "1/2/2020",
    "1e999",
]


def any_reading(data):
    graph = lc.read([("a", "b"), ("b", "1")])
    for job in (
        lc.read,
        lambda file: lc.read([("a", "b")], nodes=file),
        lambda file: read_pairs(file, graph),
        lambda file: read_names(file, graph),
    ):
        with contextlib.suppress(lc.LinkcastError):
            yield job(io.BytesIO(data))


def is_sound(result):
    if not isinstance(result, lc.Graph):
        return not any(column.has_nulls() for column in (result if isinstance(result, tuple) else [result]))
    rows = result.rows
    in_range = all(end.min() >= 0 and end.max() < result.size for end in (rows.source, rows.target))
    return in_range and all(
        np.isfinite(column).all() for column in (rows.weight, rows.time) if column is not None
    )


@settings(max_examples=120)
@given(
    st.lists(st.sampled_from(PIECES), max_size=30).map(lambda pieces: "".join(pieces).encode()) | st.binary()
)
def test_any_bytes_give_a_result_or_our_own_error(data):
    assert all(map(is_sound, any_reading(data)))


def samples():
    graph = nx.Graph([("a", "b", {"weight": 2.5}), ("b", "c", {"weight": 1.0})])
    for write in (nx.write_graphml, nx.write_gexf, nx.write_gml, nx.write_pajek):
        write(graph, file := io.BytesIO())
        yield file.getvalue()
    yield b"%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 2.5\n3 2 1\n"
    yield b",a,b,c\na,0,2,0\nb,2,0,1\nc,0,1,0\n"
    yield b'{"nodes": [{"id": "a"}, {"id": "b"}], "links": [{"source": "a", "target": "b"}]}'
    yield b"TY  - JOUR\nAU  - Lee, A\nAU  - Roy, B\nPY  - 2001\nER  - \n"
    yield b"@article{k,\nauthor = {Lee, A and Roy, B},\nyear = 2001}\n"
    yield b'Authors,Author(s) ID,Year\n"Lee A., Roy B.",1;2;,2001\n'
    yield b"a pp b c\nb pp c\nc pp a\nd pp a\n"
    yield b"a b {'weight': 2}\nb c {}\n"
    yield b'from,to,label\na@x.org,"b@x.org; c@x.org",2\nb@x.org,NA,3\n'
    yield b"source;target;weight;date\na;b;1,5;31/01/2021\nb;c;2;01/02/2021\n"


@settings(max_examples=200)
@given(st.sampled_from(list(samples())), st.floats(0, 1), st.integers(0, 8), st.sampled_from(["", *PIECES]))
def test_damaged_files_give_a_result_or_our_own_error(sample, where, cut, piece):
    place = int(where * len(sample))
    with contextlib.suppress(lc.LinkcastError):
        assert is_sound(lc.read(io.BytesIO(sample[:place] + piece.encode() + sample[place + cut :])))


def test_names_whose_hashes_clash_stay_apart(monkeypatch):
    honest = pl.Series.hash
    monkeypatch.setattr(pl.Series, "hash", lambda cells, seed: honest(cells, seed) % 3)
    source, target = (pl.Series(f"n{n}" for n in range(start, start + 40)) for start in (0, 1))
    graph = build.build_graph(source, target)
    assert graph.nodes.names.to_list() == [f"n{n}" for n in range(41)]
    assert (graph.rows.source.tolist(), graph.rows.target.tolist()) == (list(range(40)), list(range(1, 41)))
