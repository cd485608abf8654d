"""The exports of other programs, in small made-up samples of their layouts."""

import json

import polars as pl
import pytest

import linkcast as lc
from linkcast.cli.summary import facts
from linkcast.io.tabular.profiles import PROFILES


def tabs(*rows):
    return "".join("\t".join(row.split("¦")) + "\n" for row in rows)


MITAB = [
    f'{ends}¦-¦-¦-¦-¦psi-mi:"MI:0018"(two hybrid)¦"Lee (2001)' + "¦-" * 27 + f"¦{negative}"
    for ends, negative in [
        ("u:A|i:1¦u:B", "false"),
        ("u:B¦u:C", "-"),
        ("u:C¦-", "false"),
        ("u:C¦u:D", "true"),
    ]
]
MITAB_HEADER = "#ID(s) interactor A¦ID(s) interactor B" + "¦other" * 33 + "¦Negative"
LINKS = [
    (
        "BioGRID",
        tabs(
            "#BioGRID Interaction ID¦BioGRID ID Interactor A¦BioGRID ID Interactor B¦"
            "Official Symbol Interactor A¦Official Symbol Interactor B¦Author",
            "1¦10¦11¦Act1¦NA¦Lee A (2001)",
            "2¦12¦11¦Act1¦NA¦Lee A (2001)",
            "3¦13¦11¦-¦NA¦Roy B (2002)",
        ),
        [("13", "NA"), ("Act1 (10)", "NA"), ("Act1 (12)", "NA")],
    ),
    ("PSI-MITAB", tabs(MITAB_HEADER, *MITAB), [("u:A|i:1", "u:B"), ("u:B", "u:C")]),
    ("PSI-MITAB", tabs(*MITAB), [("u:A|i:1", "u:B"), ("u:B", "u:C")]),
    (
        "NodeXL",
        ",,Visual Properties\nVertex 1,Vertex 2,Color\nana,bo,\nbo,cy,red\n",
        [("ana", "bo"), ("bo", "cy")],
    ),
    (
        "Cytoscape's edge table",
        "SUID,name,shared interaction,shared name\n7,x,pp,A 1 (pp) B\n8,y,pd,B (interacts with) C\n",
        [("A 1", "B"), ("B", "C")],
    ),
    (
        "Shopify's orders",
        "Name,Email,Created at,Lineitem name\n#1,,2021-01-31,tea\n#2,a@x.org,1970-01-02,jam\n",
        [("a@x.org", "jam", 86_400)],
    ),
    ("MovieLens", "1::1::5::978300760\n2::1::3::978300761\n", [("1", "1", 978300760), ("2", "1", 978300761)]),
    ("KONECT's undirected graphs", "% sym unweighted\n% 1 2 2\n1 2\n", [("1", "2")]),
    ("KONECT's directed graphs", "% asym positive\n1 2 0\n2 1 1\n", [("1", "2", 0), ("2", "1", 1)]),
    ("KONECT's two-sided graphs", "% bip unweighted\n1 1\n", [("1", "1")]),
]


@pytest.mark.parametrize(("export", "text", "expected"), LINKS, ids=[it[0] for it in LINKS])
def test_exports_of_links(read, rows, export, text, expected):
    graph = read(text)
    assert rows(graph) == expected
    assert f"The layout is that of {export}." in graph.reading.decisions


def openalex(year, *authors):
    people = [{"author": {"id": id, "display_name": name}, "institutions": []} for id, name in authors]
    return {"id": "W", "display_name": "On walks", "publication_year": year, "authorships": people}


WORKS = [
    openalex(2001, ("A1", "Ana"), ("A2", "Bo"), ("A3", "Cy")),
    openalex(2002, ("A1", "Ana"), (None, "Di")),
]
PAPERS = [
    (
        "PubMed",
        "PMID,Title,Authors,First Author,Publication Year,Create Date\n"
        '1,"On walks; a review","Lee A, Roy B, Wu C.",Lee A,2001,2009/01/01\n'
        '2,x,"Lee A, Ng D.",Lee A,2002,2009/01/01\n',
        ["Lee A", "Roy B", "Wu C", "Ng D"],
    ),
    (
        "PubMed",
        "PMID,Authors,First Author,Publication Year\n"
        '1,"Lee A, Roy B; Heart, Lung and Blood Group.",Lee A,2001\n'
        '2,"Lee A, Ng D 3rd, et al.",Lee A,2002\n3,[No authors listed],,2003\n',
        ["Lee A", "Roy B", "Heart, Lung and Blood Group", "Ng D 3rd"],
    ),
    (
        None,
        'Authors,Year\n"Lee A, Roy B; Walk Study Group.",2001\n"Lee A, Ng D.",2002\n',
        ["Lee A", "Roy B", "Walk Study Group", "Ng D"],
    ),
    (
        "Web of Science",
        tabs(
            "PT¦AU¦AF¦TI¦PY",
            'J¦Lee, A; Roy, B; Wu, C¦Lee, Ana; Roy, Bo; Wu, Cy¦"On walks¦2001¦',
            'J¦Lee, Ana; Ng, D¦¦5" disks¦2002¦',
            "J¦[Anonymous]¦[Anonymous]¦x¦2003¦",
        ),
        ["Lee, Ana", "Roy, Bo", "Wu, Cy", "Ng, D"],
    ),
    (
        "bibliometrix",
        '"","AU","AF","TI","PY","DB","SR"\n"a","LEE A;ROY B;WU C",NA,"X",2001,"ISI","a"\n'
        '"b","LEE A;NG D",NA,"Y",2002,"ISI","b"\n"c","NA NA",NA,"Y",2002,"ISI","c"\n',
        ["LEE A", "ROY B", "WU C", "NG D"],
    ),
    (
        "Scopus",
        'Authors,Author(s) ID,Year\n"Lee A., Wu C., Wu C.",1;2;3;,2001\n"Lee A., Ng D., Jr.",1;4;,2002\n'
        "[No author name available],[No author id available],2003\n",
        ["Lee A.", "Wu C. (2)", "Wu C. (3)", "Ng D., Jr."],
    ),
    (
        "Scopus",
        "Authors,Author full names,Author(s) ID,Year,Abstract\n"
        'x,"Lee, A. (5700001); Roy, Bo (5700002); Wu, Cy (5700003)",'
        f'5700001; 5700002; 5700003,2001,"two\nlines, {"long " * 30_000}"\n'
        'y,"Lee, Ana (5700001); Ng, Di (5700004)",5700001; 5700004,2002,\n',
        ["Lee, A.", "Roy, Bo", "Wu, Cy", "Ng, Di"],
    ),
    (
        "OpenAlex",
        "authorships.author.display_name,authorships.author.id,publication_year\n"
        "Ana|Bo; Roy|Cy,A1|A2|A3,2001\nAna|Di,A1|None,2002\n,,2003\n",
        ["Ana", "Bo; Roy", "Cy", "Di"],
    ),
    (
        None,
        '"About the data: a note",,\nTitle,Author/s,PubYear\nx,Ana; Bo; Cy,2001\ny,Ana; Di,2002\n',
        ["Ana", "Bo", "Cy", "Di"],
    ),
    (None, "".join(json.dumps(work) + "\n" for work in WORKS), ["Ana", "Bo", "Cy", "Di"]),
    (None, json.dumps({"meta": {"count": 2}, "results": WORKS}, indent=1), ["Ana", "Bo", "Cy", "Di"]),
    (None, "".join(json.dumps({"results": [work]}) + "\n" for work in WORKS), ["Ana", "Bo", "Cy", "Di"]),
    (
        "RIS",
        "Provider: a library\n\n1.\nTY  - JOUR\nAU  - Lee, A.\nAU  - Roy, B\nAU  - Wu, C\n"
        "A2  - Editor, E\nAB  - On\n\nwalks\n"
        "PY  - 2001\nER  -\n\n2.\nTY  - JOUR\nA1  - Lee, A\nA1  - Ng, D\nY1  - 2002//\nER  - \n",
        ["Lee, A", "Roy, B", "Wu, C", "Ng, D"],
    ),
    (
        "PubMed's tagged text",
        "\nPMID- 1\nDP  - 2001 Mar\nTI  - On\n      walks\nFAU - Lee, Ana\nAU  - Lee A\nFAU - Roy, Bo\n"
        "AU  - Roy B\n"
        "FAU - Wu, Cy\nAU  - Wu C\nFIR - Helper, H\n\nPMID- 2\nDP  - Spring 2002\nFAU - Lee, Ana\n"
        "FAU - Ng, Di",
        ["Lee, Ana", "Roy, Bo", "Wu, Cy", "Ng, Di"],
    ),
    (
        "Web of Science's tagged text",
        "FN Clarivate\nVR 1.0\nPT J\nAU Lee, A\n   Roy, B\n   Wu, C\nAF Lee, Ana\n   Roy, Bo\n"
        "   Wu, Cy\nCR Old, O, 1990\n"
        "PY 2001\nDA 2024-01-01\nER\n\nPT J\nAF Lee, Ana\n   Ng, Di\nEA NOV 2002\nER\n\nEF",
        ["Lee, Ana", "Roy, Bo", "Wu, Cy", "Ng, Di"],
    ),
    (
        "BibTeX",
        'Scopus\nEXPORT DATE: 1 May 2024\n\n@ARTICLE{k,\n  Author = {Lee, Ana and M{\\"u}ller,\n'
        " Bo and {Salt and Sons}},\n"
        "  Year = 2001}\n@comment{x}\n@book{k, author = {Ana Lee and Di Ng and others}, year = {{2002}}}\n",
        ["Ana Lee", "Müller, Bo", "Salt and Sons", "Di Ng"],
    ),
    (
        "BibTeX",
        "@article{a,\nauthor={Ana and Bo and Cy},\nyear={2001},\nabstract={an open { brace},\n}\n\n"
        '@string{y = "2002"}\n@article{b,\nauthor="Ana and Di",\nyear=y,\n}\n',
        ["Ana", "Bo", "Cy", "Di"],
    ),
]


@pytest.mark.parametrize(("export", "text", "names"), PAPERS, ids=[str(it[0]) for it in PAPERS])
def test_exports_of_papers(read, rows, export, text, names):
    a, b, c, d = names
    expected = {(a, b, 2001), (a, c, 2001), (b, c, 2001), (a, d, 2002)}
    for graph in read(text), read("\ufeff" + text.replace("\n", "\r\n")):
        assert {(frozenset(row[:2]), row[2]) for row in rows(graph)} == {
            (frozenset(it[:2]), it[2]) for it in expected
        }
        assert graph.size == 4
        assert export is None or f"The layout is that of {export}." in graph.reading.decisions


def test_every_profile_has_a_sample():
    assert {profile.name for profile in PROFILES} <= {sample[0] for sample in LINKS + PAPERS}


def test_openalex_records_in_python(rows):
    assert rows(lc.read(WORKS)) == rows(lc.read(pl.DataFrame(WORKS)))
    assert lc.read(WORKS).link_count == 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("TY  - JOUR\nAU  - A\nAU  - B\nER  - \nTY  - JOUR\nAU  - A\nAU  - C", "cut short"),
        ("FN x\nVR 1.0\nPT J\nAU A\n   B\n", "cut short"),
        ("@article{a,\nauthor={A and B},\nyear=2001}\n@article{b,\nauthor={A and", "line 4: this entry"),
        ("AU,TI,PY\nLee; Roy,Walks, again,2001\n", "row 2: there are more cells"),
    ],
)
def test_damaged_bibliographies_are_refused(read, text, cause):
    with pytest.raises(lc.LinkcastError, match=cause):
        read(text)


def test_a_namesake_is_offered_under_the_bare_name():
    ids = [f"https://openalex.org/A{number}" for number in range(5_000_000_001, 5_000_000_003)]
    model = lc.fit([openalex(2001, (ids[0], "Ana Lee"), (ids[1], "Ana Lee"))], "jaccard")
    with pytest.raises(lc.LinkcastError, match=r"Did you mean 'Ana Lee \(A5000000001\)' or"):
        model.predict(sources=["Lee, Ana"])


def test_a_bibliography_without_years_has_no_dates(read):
    assert not read("@article{key,\n  author = {Lee, Ana and Roy, Bo},\n}\n").dated


@pytest.mark.parametrize("folder", ["files", "exports"])
def test_shared_files_give_their_known_counts(data, folder):
    index = pl.read_csv(data / folder / "index.tsv", separator="\t", quote_char=None, infer_schema=False)
    for row in index.iter_rows(named=True):
        words = [flag.split() for flag in (row["flags"] or "").split("--")[1:]]
        try:
            graph = lc.read(data / folder / row["file"], **{key: next(iter(it), True) for key, *it in words})
        except lc.LinkcastError:
            assert row["may_refuse"] == "yes", row["file"]
        else:
            assert str(graph.size) in row["nodes"].split("|"), row["file"]
            assert str(graph.link_count) in row["links"].split("|"), row["file"]
            assert (row.get("shows") or "") in json.dumps(facts(graph)), row["file"]
