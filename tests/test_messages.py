"""Python warns of what the command line warns of, and each is told its own names for options."""

import warnings
from pathlib import Path

import polars as pl
import pytest
from toys import graph_of

import linkcast as lc
from linkcast.option_names import for_caller


def test_a_misspelt_name_warns_at_the_caller_s_line():
    with pytest.warns(lc.LinkcastWarning, match="Not in the graph.*'z'") as caught:
        lc.fit(graph_of("ab bc"), "jaccard").score([("z", "c")])
    assert caught[0].filename == __file__


def test_swapped_sides_warn():
    with pytest.warns(lc.LinkcastWarning, match="on that side"):
        lc.fit(graph_of("ax ay bx", bipartite=True), "l3").score([("y", "b")])


def test_dropped_rows_warn_and_clean_ones_do_not():
    rows = pl.DataFrame({"source": ["a", "b", "c"], "target": ["b", "c", None]})
    with pytest.warns(lc.LinkcastWarning, match=r"left out .*\(1\)"):
        lc.read(rows)
    with warnings.catch_warnings(action="error"):
        lc.read(rows.head(2))


def test_rows_without_a_date_warn():
    rows = lc.synthetic.collaborations(60)
    with pytest.warns(lc.LinkcastWarning, match=r"without a time \(3\)"):
        lc.read(rows.with_columns(pl.when(pl.int_range(pl.len()) >= 3).then("date")))


def test_a_setting_of_the_wrong_type_is_a_plain_error():
    with pytest.raises(lc.LinkcastError, match="between 0 and 1, not '10%'"):
        lc.fit(graph_of("ab bc"), "l3", missing="10%")
    with pytest.raises(lc.LinkcastError, match="whole number"):
        lc.fit(graph_of("ab bc"), "l3").predict(overall=True)


def test_an_error_names_a_keyword_in_python_and_a_flag_on_the_command_line(cli):
    Path("rows.csv").write_text("source,target\na,b\n")
    with pytest.raises(lc.LinkcastError, match="min_degree= must be at least 1"):
        lc.read("rows.csv", min_degree=0)
    assert "Lower --min-degree" in cli("predict", "rows.csv", "--min-degree", 5).err


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("Give --no-header.", "Give header=False."),
        ("Give --source 'a' --target 'b'.", "Give source='a', target='b'."),
        ("--time none hides links at random", "time='none' hides links at random"),
        ("No column '--source' in a--time.csv.", "No column '--source' in a--time.csv."),
    ],
)
def test_flags_become_keywords_outside_the_user_s_own_text(flags, keywords):
    assert for_caller(flags) == keywords
