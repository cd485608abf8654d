"""Weights and times, however they are written."""

from datetime import UTC, date, datetime

import polars as pl
import pytest

import linkcast as lc


def at(*moment):
    return datetime(*moment, tzinfo=UTC).timestamp()


@pytest.fixture
def column(read):
    def read_column(name, cells, **options):
        return read(f"source;target;{name}\n" + "".join(f"a;b;{cell}\n" for cell in cells), **options)

    return read_column


DAYS = [at(2021, 1, 31), at(2021, 2, 1)]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2021-01-31", "2021-02-01"], DAYS),
        (["2021/01/31", "2021-2-1"], DAYS),
        (["31/01/2021", "01/02/2021"], DAYS),
        (["1/31/2021", "2/1/2021"], DAYS),
        (["31.01.21", "01.02.21"], DAYS),
        (["31 Jan 2021", "February 1st, 2021"], DAYS),
        (["31-Jan-21", "01-Feb-21"], DAYS),
        (["2021年1月31日", "2021年2月1日"], DAYS),
        (["20210131", "20210201"], DAYS),
        (["44227", "44228"], DAYS),
        (["1612051200", "1612137600.0"], DAYS),
        (["1612051200000", "1612137600000"], DAYS),
        (["2021-01-31T05:30:00+05:30", "2021-02-01 00:00:00 UTC"], DAYS),
        (["2021-01-30T19:00:00-0500", "2021-02-01T00:00Z"], DAYS),
        (["Sun, 31 Jan 2021 01:00:00 +0100", "Mon Feb 01 00:00:00 +0000 2021"], DAYS),
        (["1/31/2021 1:30 PM", "2/1/2021"], [at(2021, 1, 31, 13, 30), DAYS[1]]),
        (["2021-01-31 10:00:00.25", "2021-02"], [at(2021, 1, 31, 10) + 0.25, DAYS[1]]),
        (["2020", "2021", "2021-02-01"], [at(2020, 1, 1), at(2021, 1, 1), DAYS[1]]),
        (["01/2021", "2-2021"], [at(2021, 1, 1), DAYS[1]]),
        (["5 Sept 2021", "Oct. 6, 2021", "Sept. 2021"], [at(2021, 9, 5), at(2021, 10, 6), at(2021, 9, 1)]),
        (["2021. 01. 31.", "2021. 2. 1."], DAYS),
        (["01/01/2021", "02/02/2021"], [at(2021, 1, 1), at(2021, 2, 2)]),
        (["2021-02-01", "", "NA", "2021-01-31"], [DAYS[1], DAYS[0], DAYS[0], DAYS[0]]),
    ],
)
def test_dates(column, cells, expected):
    graph = column("date", cells)
    assert (graph.rows.time.tolist(), graph.clock) == (expected, "seconds")


def test_years_and_steps(column):
    assert column("time", [1999, 2004]).clock == "years"
    assert column("time", [1, 2004]).clock == "steps"
    assert column("time", [1999, 2004], time_format="steps").clock == "steps"
    assert not column("time", ["", "NA"]).dated


def test_dates_in_frames():
    for when in (date(2021, 1, 31), datetime(2021, 1, 31), datetime.fromisoformat("2021-01-31T01:00+01:00")):
        assert lc.read(pl.DataFrame({"from": [1], "to": [2], "date": [when]})).rows.time.tolist() == DAYS[:1]


def test_day_or_month_first_is_settled_by_the_whole_column_or_asked(column):
    open_cells = ["01/02/2021"] * 3000
    assert column("date", [*open_cells, "13/02/2021"]).rows.time[0] == at(2021, 2, 1)
    assert column("date", [*open_cells, "02/13/2021"]).rows.time[0] == at(2021, 1, 2)
    assert column("date", open_cells, time_format="%m/%d/%Y").rows.time[0] == at(2021, 1, 2)
    with pytest.raises(lc.LinkcastError, match=r"row 2: '01/02/2021'.*time_format='%d/%m/%Y'"):
        column("date", open_cells)


@pytest.mark.parametrize(
    ("cells", "options", "cause"),
    [
        (["2021-01-05", "soon", "2021-03-01"], {}, "row 3: 'soon'"),
        (["soon", "2021-01-05", "01/13/2021"], {}, "row 2: 'soon'"),
        (["1999", "2000", "soon"], {}, "row 4: 'soon'"),
        (["2021-01-05", "2021-02-30"], {}, "row 3: '2021-02-30'"),
        (["13/01/2021", "14/01/2021", "01/13/2021"], {}, "row 4: '01/13/2021'"),
        (["1", "inf"], {}, "row 3: 'inf'"),
        (["1612051200", "1612051201", "1612051200000"], {}, "row 4: '1612051200000'"),
        (["2021-01-05"], {"time_format": "%d/%m/%Y"}, "does not fit"),
        (["2021-01-05"], {"time_format": "dd/mm/yyyy"}, "takes a pattern"),
        (["2021-01-05"], {"time_format": "%Q %H"}, "time_format="),
    ],
)
def test_bad_times(column, cells, options, cause):
    with pytest.raises(lc.LinkcastError, match=cause):
        column("date", cells, **options)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.5", "-2", "0", "1e3", "+4"], [1.5, -2, 0, 1000, 4]),
        (["1,5", "0,250", "3"], [1.5, 0.25, 3]),
        (["1.234", "1.234,5"], [1234, 1234.5]),
        (["1,234", "1,234.5"], [1234, 1234.5]),
        (["1\u00a0234\u00a0567,5", "\u22122"], [1234567.5, -2]),
        (["$5", "12 €"], [5, 12]),
        (["2", "", "NaN", "n/a"], [2, 1, 1, 1]),
    ],
)
def test_weights(column, cells, expected):
    assert column("weight", cells).rows.weight.tolist() == expected


def test_a_comma_that_could_be_either_is_asked_about(column):
    with pytest.raises(lc.LinkcastError, match=r"row 3: '1,234'.*decimal="):
        column("weight", ["5", "1,234"])
    assert column("weight", ["1,234"], decimal=",").rows.weight.tolist() == [1.234]
    assert column("weight", ["1,234"], decimal=".").rows.weight.tolist() == [1234]


@pytest.mark.parametrize("cell", ["inf", "-Infinity", "1e300", "#DIV/0!", "about 5"])
def test_bad_weights(column, cell):
    with pytest.raises(lc.LinkcastError, match=r"row 3: .* weight='none'"):
        column("weight", ["1", cell])


@pytest.mark.parametrize(
    ("cells", "known"),
    [
        (["2021-01-31", "9999-12-31", "2021-02-01"], DAYS),
        (["2021-01-31", "9999-12-31 23:59:59", "2021-02-01"], DAYS),
        (["31/01/2021", "31/12/9999", "01/02/2021"], DAYS),
        (["2021-01-31", "0000-00-00", "2021-02-01"], DAYS),
        (["2021-01-31", "0001-01-01T00:00:00", "2021-02-01"], DAYS),
        (["2021-01-31", "1900-01-01", "2021-02-01"], DAYS),
        (["2021-01-31", "1970-01-01 01:00:00", "2021-02-01"], DAYS),
        (["2021-01-31", "4712-12-31", "2021-02-01"], DAYS),
        (["20210131", "99991231", "20210201"], DAYS),
        (["44227", "2958465", "44228"], DAYS),
        (["1612051200", "0", "1612137600"], DAYS),
        (["1612051200", "253402214400", "1612137600"], DAYS),
        (["2001", "9999", "2002"], [2001, 2002]),
        (["2001", "", "2002"], [2001, 2002]),
    ],
)
def test_a_placeholder_is_no_date(column, cells, known):
    rows = column("date", cells).rows
    assert (rows.time[::2].tolist(), rows.undated.tolist()) == (known, [False, True, False])


def test_placeholders_in_frames_and_real_dates_that_look_like_them(column):
    days = [date(2021, 1, 31), date(9999, 12, 31), date(2021, 2, 1)]
    assert lc.read(pl.DataFrame({"from": 1, "to": 2, "date": days})).rows.time.max() == DAYS[1]
    assert column("date", ["1970-01-01", "1980-01-01", "1990-01-01"]).rows.undated is None
    assert column("time", [0, 9999, 5]).rows.time.tolist() == [0, 9999, 5]


def test_rows_without_a_date_are_links_but_belong_to_no_past(read):
    text = "from,to,year\na,b,2001\nx,y,\nb,c,2002\nc,d,2003\n"

    def past_and_future(graph):
        split = lc.Split.at_time(graph, 2003)
        return graph.link_count, split.observed.link_count, len(split.hidden_keys)

    assert past_and_future(read(text)) == (4, 2, 1)
    assert past_and_future(read(text, undated="earliest")) == (4, 3, 1)
    assert past_and_future(read(text, undated="skip")) == (3, 2, 1)
    with pytest.raises(lc.LinkcastError, match=r"row 3: this is one of 21 rows without a time.*undated="):
        read(text + "x,z,NA\n" * 20)


def test_undated_rows_and_types_are_saved_with_a_model(read, tmp_path):
    lc.fit(read("head,relation,tail,year\na,p,b,2001\nb,q,c,\n"), "jaccard").save(tmp_path / "m.linkcast")
    graph = lc.load(tmp_path / "m.linkcast").graph
    assert (graph.rows.undated.tolist(), graph.rows.relation.tolist()) == ([False, True], [0, 1])
    assert (graph.relations, graph.reading.end_columns) == (("p", "q"), ("head", "tail"))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("InvoiceDate", ["31/01/2021", "01/02/2021"]),
        ("Kaufdatum", ["31.01.2021", "01.02.2021"]),
        ("when", ["Jan 31, 2021", "Feb 1, 2021"]),
        ("event_time", ["1612051200", "1612137600"]),
        ("OrderDate", ["20210131", "20210201"]),
    ],
)
def test_the_only_column_of_dates_is_the_time(column, name, cells):
    assert column(name, cells).rows.time.tolist() == DAYS
    assert not column(name, cells, time=False).dated


def test_other_columns_are_not_taken_for_the_time(column, read):
    assert not column("account", ["1612051200", "1612137600"]).dated
    assert not column("response_time", ["120", "95"]).dated
    assert not column("birth_date", ["1980-01-31", "1991-02-01"]).dated
    assert not column("code", ["12-345", "14-991"]).dated
    graph = read("from,to,ordered,shipped\na,b,2021-01-31,2021-02-01\n")
    assert not graph.dated
    assert "several columns hold them: 'ordered', 'shipped' (--time" in graph.reading.decisions[-1]
    assert read("a,b,2021-01-31\nb,c,2021-02-01\n").rows.time.tolist() == DAYS
