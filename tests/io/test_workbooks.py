"""Workbooks: their sheets, typed cells and merged cells."""

import pytest
import xlsxwriter

import linkcast as lc


def test_a_workbook_is_read_from_its_sheet_of_links(tmp_path, rows):
    path = tmp_path / "links.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Notes").write_row(0, 0, ["Made by", "Ana"])
        links, other = book.add_worksheet("Links"), book.add_worksheet("Old")
        links.write(1, 1, "Contacts")
        for place, row in enumerate([["From", "To", "Weight", "Date"], [1, "007", 1.5], [" Bo", 1, 2]]):
            links.write_row(3 + place, 1, row)
        links.write_column(4, 4, [43831, 43832], book.add_format({"num_format": "dd/mm/yyyy"}))
        other.write_row(0, 0, ["x", "y"])
    assert rows(lc.read(path)) == [("1", "007", 1.5, 1577836800), ("Bo", "1", 2, 1577923200)]
    assert rows(lc.read(path, sheet="old")) == rows(lc.read(path, sheet=3)) == [("x", "y")]
    with pytest.raises(lc.LinkcastError, match="row 6: 'Bo' in 'From'"):
        lc.read(path, weight="From", source="To", target="Weight")


def test_a_merged_cell_counts_in_each_of_its_rows(tmp_path, rows):
    path = tmp_path / "links.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Notes").merge_range("C5:C9", "Made by Ana")
        links = book.add_worksheet('R&D "1"')
        links.merge_range("B2:C2", "Contacts")
        links.merge_range("B3:B4", "From")
        links.merge_range("C3:C4", "To")
        links.merge_range("B5:B7", "Ana")
        links.write_column("B8", ["Bo", None])
        links.write_column("C5", ["Bo", "Cy", "Di", "Cy", "Eli"])
    graph = lc.read(path)
    assert rows(graph) == [("Ana", "Bo"), ("Ana", "Cy"), ("Ana", "Di"), ("Bo", "Cy")]
    assert graph.reading.skipped["rows that lack an end"] == 1


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, cells in sheets.items():
            sheet = book.add_worksheet(name)
            for place, row in enumerate(cells):
                sheet.write_row(place, 0, row)
    return path


def test_sheets_that_share_a_header_are_joined(tmp_path, rows):
    path = workbook(
        tmp_path / "years.xlsx",
        first=[["Contacts"], ["From", "To", "Weight"], ["Ana", "Bo", 1]],
        people=[["Name", "Age"], ["Ana", 31]],
        second=[
            [None, "to", "from", "weight", "note"],
            [None, "Cy", "Bo", 2, "x"],
            [None, "Di", "Cy", "many"],
        ],
    )
    assert rows(lc.read(path, weight=False)) == [("Ana", "Bo"), ("Bo", "Cy"), ("Cy", "Di")]
    assert rows(lc.read(path, sheet="first")) == [("Ana", "Bo", 1)]
    with pytest.raises(lc.LinkcastError, match="sheet 'second', row 3: 'many'"):
        lc.read(path)


def test_notes_and_non_links_are_not_read_as_the_links(tmp_path):
    ring = [[f"n{number}", f"n{number + 1}"] for number in range(20)]
    graph = lc.read(workbook(tmp_path / "a.xlsx", About=[["Author", "Ana"], ["Made", "2021"]], Data=ring))
    assert (graph.link_count, graph.reading.decisions[1]) == (20, "Sheets not used: 'About'.")
    sheets = {"Edges": [["from", "to"], *ring], "Non-edges": [["from", "to"], ["n0", "n9"]]}
    with pytest.raises(lc.LinkcastError, match=r"'Non-edges' may not hold known links.*sheet="):
        lc.read(workbook(tmp_path / "b.xlsx", **sheets))


def test_nodexl_has_its_header_in_the_second_row(tmp_path, rows):
    edges = [
        [None, None, "Visual Properties", None, "Other Columns"],
        ["Vertex 1", "Vertex 2", "Color", "Visibility", "Relationship", "Edge Weight"],
        ["ana", "bo", "red", None, "Mentions", 3],
        ["bo", "cy", None, None, "Replies to", 1],
    ]
    graph = lc.read(workbook(tmp_path / "n.xlsx", Vertices=[["Vertex", "Color"], ["ana"]], Edges=edges))
    assert (rows(graph), graph.relations) == ([("ana", "bo", 3), ("bo", "cy", 1)], ("Mentions", "Replies to"))


def test_numbers_keep_every_digit(tmp_path):
    weights = [1e-12, -2.5e-10, 0.1234567890123, 1e20, 0]
    cells = [["source", "target", "weight"], *(["007", number, it] for number, it in enumerate(weights))]
    graph = lc.read(workbook(tmp_path / "w.xlsx", links=cells))
    assert (graph.rows.weight.tolist(), list(graph.nodes.names)) == (weights, [*"01234", "007"])


def test_a_long_id_is_sound_as_text_and_refused_as_a_number(tmp_path):
    long = 1234567890123456789
    assert (
        str(long)
        in lc.read(workbook(tmp_path / "a.xlsx", links=[["from", "to"], [str(long), 2]])).nodes.names
    )
    with pytest.raises(lc.LinkcastError, match=r"row 2: .* has rounded"):
        lc.read(workbook(tmp_path / "b.xlsx", links=[["from", "to"], [long, 2]]))
