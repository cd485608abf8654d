"""The one error that users are meant to see, and the wording that its messages share."""

import difflib
from collections.abc import Iterable, Sequence
from numbers import Integral

from linkcast.option_names import for_caller


class LinkcastError(ValueError):
    """Bad input or an impossible request. The message names the cause and the way out.

    A message of several lines is given as an argument for each.
    """

    def __str__(self) -> str:
        return for_caller("\n".join(map(str, self.args)))


class LinkcastWarning(UserWarning):
    """A result was given, but may not be the one expected: a name is unknown, or rows were left out."""


def require_whole(setting: str, value: object, least: int) -> None:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise LinkcastError(f"{setting} must be a whole number, at least {least}, not {value!r:.60}.")


def missing_extra(who: str, library: str, package: str, extra: str) -> LinkcastError:
    """The package is named too, since not everyone has a clone to install the extra from."""
    ways = f'`pip install {package}`, or in a clone of linkcast, `pip install ".[{extra}]"`'
    return LinkcastError(f"{who} needs {library}. Run {ways}.")


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence offering the known words nearest to `word`, or nothing when none is near."""
    spelling = {name.casefold(): name for name in known}
    nearest = difflib.get_close_matches(word.casefold(), spelling, n=3)
    return f" Did you mean {' or '.join(repr(spelling[name]) for name in nearest)}?" if nearest else ""


def counted(count: int, noun: str) -> str:
    """'1 link', '1,200 links'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shown(value: object) -> str:
    """A cell as messages quote it: escaped, and not too long."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(items: Sequence[str], most: int) -> str:
    """'a, b and 3 more'."""
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")
