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
