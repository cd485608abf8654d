"""Bytes, however they come: in any encoding, packed, as a stream or in several files."""

import bz2
import gzip
import io
import lzma
import zipfile

import pytest

import linkcast as lc

NAMED = [("Ana", "Bo"), ("Bo", "Cy"), ("Cy", "Ana")]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["José", "Müller", "François"]),
        ("utf-16", ["Zoë", "张飞", "Ольга"]),
        ("utf-16-le", ["Zoë", "Ana", "Bo"]),
        ("cp1251", ["Ольга", "Иван", "Мария"]),
        ("gbk", ["北京大学", "清华大学", "中国科学院"]),
    ],
)
def test_encodings(read, encoding, names):
    text = "source;target\r\n{0};{1}\r\n{1};{2}\r\n".format(*names)
    assert set(read(text.encode(encoding)).nodes.names) == set(names)


def test_the_summary_shows_each_accented_letter_in_a_word(read):
    graph = read("José,René\nRené,Muñoz\nPeña,Zoë\n".encode("cp1252"), encoding="cp1250")
    assert (
        graph.reading.decisions[0]
        == "The text is in cp1250, which gives 'José', 'Muńoz', 'Zoë' (--encoding)."
    )


def test_an_accent_far_into_the_file_counts(read):
    text = "Ana,Bo\n" * 50_000 + "Bo,José\n"
    assert "José" in read(text).nodes.names
    assert "José" in read(text.encode("cp1252")).nodes.names
    assert "José" in read(text.encode("cp850"), encoding="cp850").nodes.names


def zipped(data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data/links.csv", data)
    return buffer.getvalue()


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zipped])
def test_compressed_files(read, rows, pack):
    packed = pack(b"Ana,Bo\nBo,Cy\nCy,Ana\n")
    assert rows(read(packed)) == NAMED
    with pytest.raises(lc.LinkcastError, match=r"links\.csv"):
        read(packed[:-12])


def test_standard_input_streams_and_several_files(monkeypatch, saved, rows):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"Ana,Bo\nBo,Cy\nCy,Ana\n")))
    assert rows(lc.read("-")) == NAMED
    assert rows(lc.read(io.StringIO("Ana,Bo\nBo,Cy\nCy,Ana\n"))) == NAMED
    first, second = saved("from,to\nAna,Bo\nBo,Cy\n", "a.csv"), saved("Cy\tAna\n", "b.tsv")
    assert rows(lc.read([first, second])) == rows(lc.read(first.parent.glob("?.?sv"))) == NAMED
    with pytest.raises(lc.LinkcastError, match="differ in their weights"):
        lc.read([first, saved("from,to,weight\nCy,Ana,2\n", "c.csv")])


def test_files_that_hold_no_links_are_not_joined_to_them(saved):
    links, nodes = saved("from,to\nAna,Bo\n", "a.csv"), saved("id,age\nAna,31\nBo,45\n", "b.csv")
    with pytest.raises(lc.LinkcastError, match="A table of nodes goes to --nodes"):
        lc.read([links, nodes])
    assert lc.read([links, nodes], source=1, target=2).link_count == 3
    with pytest.raises(lc.LinkcastError, match=r"top\.csv holds scores"):
        lc.read([links, saved("source,target,rank,score,probability\nAna,Cy,1,2.5,0.1\n", "top.csv")])
    parts = [saved(text, f"{at}.csv") for at, text in enumerate(["u,v\n1,2\n", "2,3\n", "U,V\n3,4\n"])]
    assert lc.read(parts).reading.decisions[0] == "The rows of 3 files are joined."
