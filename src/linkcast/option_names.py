"""Messages are written with the command line's flags, and shown with keywords to callers in Python."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

_KEYWORDS = (
    "source target time weight relation-column link-if nodes features time-format separator list-separator "
    "na-values undated encoding decimal sheet name-by min-degree model missing horizon top overall seed "
    "protocol repeats metric since split-at until test-share test negatives labels sample split cluster"
)
_SWITCHES = {
    **{
        it: f"{it.replace('-', '_')}=True"
        for it in ["bipartite", "directed", "header", "cohort", "at-random", "keep-connected", "tune"]
    },
    "no-bipartite": "bipartite=False",
    "no-header": "header=False",
    "undirected": "directed=False",
    "save-split": "save_split",
    "device cpu": "lc.device('cpu')",
    "device cuda": "lc.device('cuda')",
}
# A value is quoted, a number, or one of these words. Any other word after a flag goes on with the sentence.
_WORDS = "none|skip|earliest|id|utf-8|ranking|sampled|two-hop|same-period|resource_allocation"
_QUOTED = r"""(?<![\w])(?:'[^']*'|"[^"]*")(?!\w)"""
_PARTS = re.compile(
    rf"{_QUOTED}|(?<![\w/-])--(?:(?P<switch>{'|'.join(_SWITCHES)})|(?P<name>{_KEYWORDS.replace(' ', '|')})"
    rf"(?:[ =](?P<value>{_QUOTED}|\d+|{_WORDS}))?)(?![\w-])(?P<more> (?=--))?"
)

_on_command_line = [False]


@contextmanager
def naming_flags(flags: bool) -> Iterator[None]:
    """Within this, on every thread, messages keep their flags or not."""
    _on_command_line.append(flags)
    try:
        yield
    finally:
        _on_command_line.pop()


def for_caller(message: str) -> str:
    """The message with each option named as the caller would give it.

    >>> for_caller("Give --time-format '%d/%m/%Y', or --time none.")
    "Give time_format='%d/%m/%Y', or time='none'."
    """
    return message if _on_command_line[-1] else _PARTS.sub(_as_keyword, message)


def _as_keyword(found: re.Match[str]) -> str:
    if not found["switch"] and not found["name"]:  # quoted text is the user's own
        return found[0]
    value = found["value"] or ""
    value = repr(value) if value[:1].isalpha() else value
    keyword = _SWITCHES[found["switch"]] if found["switch"] else f"{found['name'].replace('-', '_')}={value}"
    return keyword + (", " if found["more"] else "")
