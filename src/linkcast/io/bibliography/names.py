"""A cell that lists a paper's authors becomes their names."""

import polars as pl

_SUFFIX_OR_INITIALS = r"(?:\p{Lu}\.[ -]{0,2})+|[JS]r\.?|II+"
_SURNAME_AND_INITIALS = r"\S (?:\p{Lu}[.-]{0,2}){1,4}(?: [JS]r| \d\w\w| II+)?\.?$"  # 'Lee A', 'Roy B.-C.'


def split_authors(cells: pl.Series, mark: str | None, *, is_plural: bool) -> tuple[pl.Series, str]:
    """A list of names per cell, and the mark that parts them: as given, or as the cells show."""
    mark = mark or _mark(cells, is_plural)
    lists = _by_commas(cells) if mark == "," else cells.str.split(mark)
    return _without_closing_stop(lists.list.eval(pl.element().str.strip_chars())), mark


def _mark(cells: pl.Series, is_plural: bool) -> str:
    """What parts the names. A comma may also stand within one: 'Lee, Ana and Roy, Bo'."""
    for mark in (";", "|", "\n"):
        if cells.str.contains(mark, literal=True).any():
            # PubMed and its like part people by commas, and only a group by a semicolon.
            parts = cells.str.split(mark).explode()
            parts = parts.filter(parts.str.contains(",", literal=True))
            are_lists = (parts.str.count_matches(",") > 1) | _lists_people(parts)
            if cells.str.contains(mark, literal=True).sum() < cells.str.contains(",").sum() / 2:
                are_lists |= parts.str.contains(r"\S \S.*, *\S+ \S")  # 'Ana Lee, Bo Roy'
            return "," if mark == ";" and are_lists.sum() > len(parts) / 2 else mark
    joined = cells.filter(cells.str.contains(" and "))
    # In BibTeX the first name has as many commas as the last; in prose it is itself a list.
    names = joined.str.strip_suffix(" and others").str.split(" and ")
    first, last = (names.list.get(at).str.count_matches(",") for at in (0, -1))
    is_prose = (first > last).sum() > ((first > 0) & (first <= last)).sum()
    return "," if is_plural and (is_prose or joined.is_empty()) else " and "


def _lists_people(parts: pl.Series) -> pl.Series:
    return parts.str.extract("^([^,]*)").str.strip_chars().str.contains(_SURNAME_AND_INITIALS)


def _by_commas(cells: pl.Series) -> pl.Series:
    """'Ana Lee, Bo Roy and Cy Wu'; 'Lee, A., Roy, B.'; or 'Lee A, Roy B; Group for Heart, Lung and Blood'."""
    parts = pl.DataFrame({"text": cells.str.split(";")}).with_row_index().explode("text", empty_as_null=True)
    text, is_first = parts["text"], parts["index"].is_first_distinct()
    is_people = _lists_people(text).fill_null(False)
    is_group = ~is_people & (is_people.sum() > len(cells) / 2) & (~is_first | parts["index"].is_duplicated())
    marked = text.str.replace_all(rf", *({_SUFFIX_OR_INITIALS}) *(,|$| and | & )", "\0 $1,")
    marked = marked.str.replace_all(r"(?:^|[ ,])(?:and|&) ", ",").zip_with(
        ~is_group, text.str.replace_all(",", "\0")
    )
    joined = (
        parts.with_columns(text=marked)
        .group_by("index", maintain_order=True)
        .agg(pl.col("text").str.join(","))
    )
    return joined["text"].str.split(",").list.eval(pl.element().str.replace_all("\0", ",", literal=True))


def _without_closing_stop(lists: pl.Series) -> pl.Series:
    """Without the full stop that ends each list. Where other names end in one too, it is an initial's."""
    lists = lists.list.eval(pl.element().filter(pl.element() != ""))
    others = lists.list.eval(pl.element().head(pl.len().clip(1) - 1)).explode().drop_nulls()
    closed = lists.list.last().str.ends_with(".")
    if (
        others.is_empty()
        or others.str.ends_with(".").sum() > len(others) / 2
        or closed.sum() <= closed.count() / 2
    ):
        return lists
    return lists.list.eval(pl.element().str.strip_suffix("."))
