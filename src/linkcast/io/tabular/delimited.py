"""Delimited text becomes a grid of cells. Polars parses it, or the csv module where its quotes are loose."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice

import polars as pl

from linkcast.errors import LinkcastError
from linkcast.io import limits
from linkcast.io.layout import SEPARATORS, Layout
from linkcast.io.options import Options
from linkcast.io.tabular import profiles, vocabulary
from linkcast.io.tabular.table import NUMBER, Table, tidied

MARKS = ("#", "%", "//", "```")

_SAMPLE_LINES = 500
_MEASURED_LINES = 100
_SAMPLE_BYTES = 1 << 22
_BYTES_PER_CELL = 16
REMARK = re.compile(r"^\s*(?:(?:#+|%+|//)(?: |$)|[#%]{2}|```)")
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'(?<![^\n,;\t| ])"(?:[^"]|"")*+"(?![^\n,;\t| ])')
_BARE_MISSING = ("NA", "NULL")
_ONE_BYTE_MARK = "\x1f"


def read_delimited(label: str, text: bytes, options: Options, *, one_column: bool = False) -> Table:
    """The cells of UTF-8 text, without blank rows and the comments on top. No header is taken yet.

    With `one_column`, a line may be a single name, so spaces separate nothing unless asked to.
    """
    lines = text[:_SAMPLE_BYTES].decode(errors="ignore").split("\n")
    if len(text) > _SAMPLE_BYTES and len(lines) > 1:
        lines.pop()
    hint = _SEPARATOR_HINT.fullmatch(lines[0].rstrip(" "))
    first = 1 if hint else 0
    filled = (line for line in lines[first:] if line.strip() and not REMARK.match(line))
    sample = list(islice(filled, _SAMPLE_LINES))
    if not sample:
        raise LinkcastError(f"{label} is empty but for comments. Give a row per link, such as 'Ana,Bo'.")
    given = _given(options.separator or (hint[1] if hint else None)) or _separator(sample, one_column)
    if len(separator := given) > 1:  # the parsers take only one character
        lines, sample = ([line.replace(given, _ONE_BYTE_MARK) for line in some] for some in (lines, sample))
        text, separator = text.replace(given.encode(), _ONE_BYTE_MARK.encode()), _ONE_BYTE_MARK

    start = first + _comment_lines(lines[first:], sample, separator)
    body = text.split(b"\n", start)[-1] if start else text
    # One column more than the sample has, to show any longer row further down.
    width = max(_most_cells(line, separator) for line in sample) + 1
    height = body.count(b"\n")
    limits.check_cells(label, height, width, len(text))
    limits.check_room(label, _BYTES_PER_CELL * height * width, height)
    if options.na_values is None and _quotes_all_text(body, separator):
        cells = _parse_with_bare_missing(label, body, separator, width, start)
    else:
        cells = _parse(label, body, separator, width, start)
    untidy = not body.isascii() or any(mark.encode() in body for mark in ' \t"' if mark != separator)
    columns = tidied(cells) if untidy else cells.get_columns()
    rows = pl.int_range(start + 1, start + 1 + len(columns[0]), dtype=pl.UInt32, eager=True)

    comments = tuple(line.strip() for line in lines[first:start] if line.strip())
    widths = tuple(_most_cells(line, separator) for line in lines[: start + _MEASURED_LINES])
    absent = "".join(mark for mark in ";|, #%/`+" if mark.encode() not in body)
    table = Table(label, columns, rows, line_widths=widths, comments=comments, layout=Layout(separator=given))
    table = replace(table, absent_marks=absent if b'"' in body else f"{absent}{separator}\n")
    table = table.counting("comments", first + len(comments))
    return trimmed(table.counting("empty rows", start - first - len(comments)))


def trimmed(table: Table) -> Table:
    """Without empty rows, and without the empty columns on the right."""
    columns = list(table.columns)
    while columns and columns[-1].null_count() == len(table):
        columns.pop()
    if not columns:
        raise LinkcastError(f"{table.label} is empty: no cell holds anything. Give a row per link.")
    table = replace(table, columns=columns)
    if all(column.has_nulls() for column in columns):
        empty = pl.select(pl.all_horizontal(column.is_null() for column in columns)).to_series()
        return table.without(empty, "empty rows")
    return table


def split(line: str, separator: str) -> list[str]:
    """The cells of one line."""
    if separator == " ":
        line = line.replace("\t", " ").strip()
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error:  # a cell too long for the csv module
        return line.split(separator)


def _most_cells(line: str, separator: str) -> int:
    """Among tabs a quote may be part of the text, and then hides no separator."""
    return line.count("\t") + 1 if separator == "\t" else len(split(line, separator))


def _given(separator: str | None) -> str | None:
    if separator is None:
        return None
    mark = SEPARATORS.get(separator.lower().removesuffix("s"), separator.replace("\\t", "\t"))
    if not re.fullmatch(r"""[\x01-\x7f](?<!["\r\n])|[!#-/:-@^-`|~]{2,3}""", mark):
        raise LinkcastError(
            f"--separator takes one character, a mark such as '::', or {', '.join(SEPARATORS)}, "
            f"not {separator!r}."
        )
    return mark


def _separator(sample: list[str], one_column: bool) -> str:
    """The mark that splits the most lines alike; of marks that do about as well, the rarer in names."""
    unmarked = [line for line in sample if not line.startswith(MARKS)]
    lines = unmarked if len(unmarked) > 1 else sample
    if all(re.match(r"\d+::", line) for line in lines):
        return "::"
    for mark in "\t;,":  # a header that is known settles it, whatever marks the cells below hold
        names = split(sample[0], mark)
        if (
            len(names) > 1
            and mark in lines[-1]
            and (vocabulary.named_ends(names) or profiles.of_header(names))
        ):
            return mark
    lines = _QUOTED_CELL.sub('""', "\n".join(lines)).split("\n")
    splits, agrees = {}, {}
    for mark in SEPARATORS.values():
        widths = Counter(width for line in lines if (width := len(split(line, mark))) > 1)
        splits[mark], agrees[mark] = widths.total(), max(widths.values(), default=0)
    marks = [mark for mark in SEPARATORS.values() if mark != " " and 2 * splits[mark] >= len(lines)]
    if not marks:
        titled = [mark for mark in "\t;," if len(split(lines[-1], mark)) > 1 and splits[mark] > 1]
        if titled and agrees[" "] < 0.9 * len(lines):
            return titled[0]
        # 'name' above 'Ana Lima' heads one column, not two.
        headed = lines[0].strip().isalpha() and not any(re.search(r"\d", line) for line in lines)
        return "\t" if one_column or headed else " "
    if (
        agrees[","] == len(lines) and len(split(lines[0], ",")) > 2
    ):  # a mark that the header lacks is in a cell
        marks = [mark for mark in marks if mark in lines[0]]
    best = max(splits[mark] + agrees[mark] for mark in marks)
    mark = next(mark for mark in marks if splits[mark] + agrees[mark] >= 0.9 * best)
    if mark in ",\t" and agrees[" "] == len(lines) and not one_column:
        words = [split(line, " ") for line in lines[-50:]]
        # '1 2 0,5' has a decimal comma, and '1 2<tab>5' mixes its blanks.
        numbers = all(
            re.match(NUMBER, word) and word[-1] != "," for row in words[1:] or words for word in row
        )
        if numbers and len(words[-1]) > len(split(lines[-1], mark)):
            return " "
    return mark


def _comment_lines(lines: list[str], sample: list[str], separator: str) -> int:
    """How many lines on top are blank or comments. '#tag' is a name if other cells start that way too."""
    rows = [split(line, separator) for line in sample]
    plain = next((place for place, line in enumerate(sample) if not line.startswith(MARKS)), len(sample))
    later = [cell for row in rows[plain:] if len(row) > 1 for cell in row[:2]]
    second = [row[1] for row in rows[:plain] if len(row) > 1]
    in_names = {mark for mark in MARKS if any(cell.startswith(mark) for cell in later + second)}
    numbered = bool(later) and all(re.match(NUMBER, cell) for cell in later if not cell.startswith(MARKS))
    marks = tuple(mark for mark in MARKS if (numbered and not second) or mark not in in_names)
    for place, line in enumerate(lines):
        is_comment = REMARK.match(line) or (line.startswith(marks) and plain < len(sample))
        if line.strip() and not is_comment:
            return place
    return 0


def _quotes_all_text(body: bytes, separator: str) -> bool:
    """Whether the rows on top have quotes around all their text, as R writes them, but for a bare NA."""
    opening = body[: _SAMPLE_BYTES >> 6].decode(errors="ignore").rpartition("\n")[0].partition("\n")[2]
    bare = re.findall(rf"[^\n{re.escape(separator)}]+", _QUOTED_CELL.sub("", opening))
    is_text = (
        cell not in (*_BARE_MISSING, "TRUE", "FALSE") and re.search(r"[^\d.,:eE+ -]", cell) for cell in bare
    )
    return '"' in opening and not any(is_text) and any(word.encode() in body for word in _BARE_MISSING)


def _parse_with_bare_missing(label: str, body: bytes, separator: str, width: int, above: int) -> pl.DataFrame:
    """A bare NA is an empty cell and "NA" a name, though the parser drops the quotes that tell them apart."""
    for word in _BARE_MISSING:  # the space goes when cells are tidied
        body = body.replace(f'"{word}"'.encode(), f'"{word} "'.encode())
    cells = _parse(label, body, separator, width, above)
    return cells.select(pl.all().replace(list(_BARE_MISSING), None))


def _parse(label: str, body: bytes, separator: str, width: int, lines_above: int) -> pl.DataFrame:
    schema = dict.fromkeys(map(str, range(width)), pl.String)
    quoted = b'"' in body
    is_loose = quoted and (separator == " " or not _quotes_are_strict(body, separator))
    if is_loose and separator == "\t" and _every_line_is_a_row(body):
        quoted = False  # as in MITAB and Web of Science, whose quotes are part of the text
    elif is_loose:
        records = _loose_records(label, body.decode(), separator, lines_above)
        return pl.DataFrame([(row + [""] * width)[:width] for row in records], schema, orient="row")
    if separator == " ":
        body = body.replace(b"\t", b" ").lstrip(b" ")
        while b"  " in body:
            body = body.replace(b"  ", b" ")
        body = body.replace(b"\n ", b"\n")
    cells = pl.read_csv(
        # Polars takes its width from the first line, and sniffs that line for compression.
        separator.encode() * (width - 1) + b"\n" + body,
        has_header=False,
        separator=separator,
        quote_char='"' if quoted else None,
        schema=schema,
        truncate_ragged_lines=True,
    ).slice(1)
    return cells.select(pl.all().str.replace(r'^\s*"([^"]*)"\s*$', "$1")) if is_loose else cells


def _quotes_are_strict(body: bytes, separator: str) -> bool:
    """Whether every quote wraps a whole cell. On any other, Polars' result is undefined."""
    mark = f"\\x{ord(separator):02x}\\n"
    cell = f'(?:"(?:[^"]|"")*"|[^"{mark}]*)'
    rows = f"^{cell}(?:[{mark}]{cell})*$"
    if _lines(body).select(pl.col("line").str.contains(rows).all()).collect().item():
        return True
    # Only as one text can a cell be seen to run over several lines.
    return len(body) < 1 << 30 and bool(pl.Series([body]).cast(pl.String).str.contains(rows).item())


def _every_line_is_a_row(body: bytes) -> bool:
    """Whether all lines below the first have the same number of tabs, so that no quotes hide one."""
    tabs = _lines(body).filter(pl.col("line") != "").slice(1).select(pl.col("line").str.count_matches("\t"))
    return bool(tabs.select(pl.all().n_unique()).collect().item() == 1)


def _lines(body: bytes) -> pl.LazyFrame:
    return pl.scan_lines(b"\n" + body, name="line")  # Polars sniffs the first bytes for compression


def _loose_records(label: str, text: str, separator: str, lines_above: int) -> list[list[str]]:
    lines = io.StringIO(text.replace("\t", " ") if separator == " " else text, newline="\n").readlines()
    # A quote in a comment opens nothing.
    lines = [line.replace('"', "") if REMARK.match(line) and line.count('"') == 1 else line for line in lines]
    if separator == " ":
        lines = [line.strip(" ") for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    records, done = [], 0
    try:
        for record in reader:
            if reader.line_num > done + 1 or (record and record[-1].endswith("\n")):
                # Only a properly closed quote may run over lines: a stray one would swallow rows.
                spanned = lines[done : reader.line_num]
                list(csv.reader(spanned, delimiter=separator, skipinitialspace=True, strict=True))
            records.append(record)
            done = reader.line_num
    except csv.Error:
        raise LinkcastError(
            f'{label}, row {lines_above + done + 1}: a quote (") opens and does not close, or a cell is '
            f"longer than {csv.field_size_limit():,} characters. Close the quote, or remove it."
        ) from None
    return records
