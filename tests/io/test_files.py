"""Bytes, however they come: in any encoding, packed, as a stream or in several files."""

import bz2
import gzip
import io
import lzma
import zipfile

import polars as pl
import pytest
from pyarrow import parquet

import linkcast as lc

NAMED = [("Ana", "Bo"), ("Bo", "Cy"), ("Cy", "Ana")]
XML = '<?xml version="1.0" encoding="{}"?><graphml><graph><edge source="{}" target="b"/></graph></graphml>'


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


def test_close_guesses_that_spell_a_name_differently_are_shown_and_refused(read):
    text = "source,target\nMuñoz,Pérez\nPérez,Ibáñez\n".encode("cp1252")
    with pytest.raises(lc.LinkcastError, match=r"'Muńoz' with encoding=\S+1250.*'Muñoz' with encoding="):
        read(text)
    assert "Muñoz" in read(text, encoding="cp1252").nodes.names


@pytest.mark.parametrize("place", [0, 3, 2000])
def test_one_bad_byte_garbles_nothing_and_is_found(read, place):
    lines = [f"Zoë {number},Müller\n".encode() for number in range(2000)]
    lines.insert(place, b"Ren\xe9,Lee\n")
    with pytest.raises(lc.LinkcastError, match=rf"(?i)row {place + 1}: this is not UTF-8.*encoding="):
        read(b"".join(lines))


@pytest.mark.parametrize(
    ("declared", "actual", "name"),
    [
        ("ISO-8859-2", "iso-8859-2", "Łąka"),
        ("windows-1257", "cp1257", "Jānis"),
        ("Shift_JIS", "shift_jis", "山田"),
        ("UTF-16", "utf-16", "Zoë"),
        ("UTF-16", "utf-8", "Zoë"),
    ],
)
def test_xml_is_decoded_as_it_declares(read, declared, actual, name):
    text = XML.format(declared, name)
    assert name in read(text.encode(actual)).nodes.names


@pytest.mark.parametrize(("declared", "actual"), [("UTF-8", "cp1252"), ("ISO-8859-1", "utf-8")])
def test_xml_that_belies_its_declaration_is_refused(read, declared, actual):
    text = XML.format(declared, "Zoë")
    with pytest.raises(lc.LinkcastError, match="encoding="):
        read(text.encode(actual))
    assert "Zoë" in read(text.encode(actual), encoding=actual).nodes.names


def test_a_folder_of_parquet_parts_is_one_table(tmp_path, rows):
    links = pl.DataFrame({"from": ["Ana", "Bo", "Cy"], "to": ["Bo", "Cy", "Ana"], "year": [2001, 2001, 2002]})
    (tmp_path / "flat").mkdir()
    (tmp_path / "flat" / "_SUCCESS").touch()
    (tmp_path / "flat" / ".part-0.parquet").write_text("a checksum")
    for number, part in enumerate([links[:2], links[2:], links.clear()]):
        part.write_parquet(tmp_path / "flat" / f"part-{number}.snappy.parquet")
    parquet.write_to_dataset(links.to_arrow(), tmp_path / "keyed", ["year"])
    assert rows(lc.read(tmp_path / "flat")) == rows(lc.read(tmp_path / "keyed")) == rows(lc.read(links))
    (tmp_path / "flat" / "_delta_log").mkdir()
    with pytest.raises(lc.LinkcastError, match="may hold deleted rows"):
        lc.read(tmp_path / "flat")
    links.rename({"to": "age"}).write_parquet(tmp_path / "keyed" / "year=2002" / "other.parquet")
    with pytest.raises(lc.LinkcastError, match="parts of one table"):
        lc.read(tmp_path / "keyed")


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
    with pytest.raises(lc.LinkcastError, match="A table of nodes goes to nodes="):
        lc.read([links, nodes])
    with pytest.raises(lc.LinkcastError, match="differ in their columns"):
        lc.read([links, saved("who,town\nAna,Rome\nBo,Rome\n", "c.csv")], header=True)
    assert lc.read([links, nodes], source=1, target=2).link_count == 3
    with pytest.raises(lc.LinkcastError, match=r"top\.csv holds scores"):
        lc.read([links, saved("source,target,rank,score,probability\nAna,Cy,1,2.5,0.1\n", "top.csv")])
    parts = [saved(text, f"{at}.csv") for at, text in enumerate(["u,v\n1,2\n", "2,3\n", "U,V\n3,4\n"])]
    assert "The rows of 3 files are joined." in lc.read(parts).reading.decisions
