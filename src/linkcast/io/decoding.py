"""Bytes become UTF-8 text, unless it is in doubt how the names are spelt."""

import re

from linkcast.errors import LinkcastError, shown

# What today's systems save tables in. Rarer encodings would only add wrong guesses; --encoding takes any.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "mac-roman", "koi8-r"),
    *("gb18030", "big5hkscs", "cp932", "euc-jp", "cp949"),
)
_CLOSE = 0.85
"""An encoding is a contender if chardet's confidence in it is at least this share of the highest.

Mac Roman counts only where it leads: it shares its language models with Windows-1252, so it is always close.
"""
_CLOSE_TO_KOREAN = 0.4
"""Korean text leaves every other encoding far behind, but Chinese names can pass for it by a little."""
_OPENING_BYTES = 256
_SCORED_BYTES = 16_384
_SAMPLED_LINES = 300
_WORDS_SHOWN = 6
# It ends before a byte under 0x30, which is part of no longer character in any of the encodings.
_ACCENT_AND_AFTER = re.compile(rb"[\x80-\xff][^\n]{0,40}[^\x00-\x2f]*")
# A declaration that can be read as ASCII is not in UTF-16, whatever it says.
_XML_DECLARATION = re.compile(rb"""\s*<\?xml[^>]*\sencoding\s*=\s*["'](?!(?i:utf-?16))([\w.:-]+)""")
_WORD = r'[^\t-\r ,;|"<>=]+'


def decode(label: str, data: bytes, given: str | None) -> tuple[bytes, str]:
    """The text in UTF-8 with Unix line ends, and the encoding that it was in."""
    encoding = given or _encoding_of(label, data)
    try:
        if given or encoding != "ascii":
            # Files that were joined end to end have a byte-order mark each.
            data = data.decode(encoding).removeprefix("\ufeff").replace("\n\ufeff", "\n").encode()
    except LookupError:
        raise LinkcastError(
            f"There is no encoding {encoding!r}. --encoding takes one such as utf-8 or cp1252."
        ) from None
    except ValueError as error:
        raise _not_in(label, data, encoding, error) from None
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data, encoding


def accented_words(text: bytes) -> list[str]:
    """A word of UTF-8 text for each accented letter, since a wrong code page still gets some right."""
    words = re.findall(_WORD, b"\n".join(_accented_lines(text)).decode(errors="ignore"))
    word_of = {letter: word for word in reversed(words) for letter in word if not letter.isascii()}
    return [word for word in dict.fromkeys(words) if word in word_of.values()][:_WORDS_SHOWN]


def _encoding_of(label: str, data: bytes) -> str:
    import chardet

    sample = _sample(data)
    if declaration := _XML_DECLARATION.match(data):
        contenders = [declaration[1].decode()]
    else:
        answers = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_ENCODINGS)
        best, *others = answers
        least = best["confidence"] * (_CLOSE_TO_KOREAN if best["encoding"] == "CP949" else _CLOSE)
        close = [it for it in others if it["confidence"] >= least and it["encoding"] != "MacRoman"]
        contenders = [it["encoding"] for it in (best, *close) if it["encoding"]]
    if not contenders:
        raise LinkcastError(
            f"{label} is not text, nor a format linkcast reads. Save it as CSV or give --encoding."
        )
    if not contenders[0].lower().startswith("utf"):
        _check_not_utf8(label, data, sample)
        _check_agreement(label, data, contenders)
    return contenders[0]


def _sample(data: bytes) -> bytes:
    """The opening, then the lines with accents: chardet scores only the first 16 kB that it is given."""
    if b"\0" in data[:_SCORED_BYTES]:  # UTF-16 cannot be cut into lines before it is decoded
        return data
    if data.isascii():
        return data[:_SCORED_BYTES]
    end = data.rfind(b"\n", 0, _OPENING_BYTES) + 1
    return data[:end] + b"\n".join(_accented_lines(data, end))


def _accented_lines(data: bytes, start: int = 0) -> list[bytes]:
    """The first lines that are not ASCII. Of a long one, only the surroundings of each accent."""
    lines: list[bytes] = []
    while len(lines) < _SAMPLED_LINES and (found := _ACCENT_AND_AFTER.search(data, start)):
        before = data[max(start, found.start() - 40) : found.start()].rpartition(b"\n")[2]
        lines.append(before + found[0])
        start = found.end()
    return lines


def _check_not_utf8(label: str, data: bytes, sample: bytes) -> None:
    """One bad byte rules UTF-8 out for chardet, and any code page would then garble every other accent."""
    words = {word for word in re.findall(_WORD.encode(), sample) if not word.isascii()}
    sound = sorted(text for word in words if "\ufffd" not in (text := word.decode(errors="replace")))
    if 5 * len(sound) <= len(words):  # in East Asian encodings, a few words are also UTF-8 by chance
        return
    try:
        data.decode()
    except UnicodeError as error:
        raise _not_in(label, data, "UTF-8", error, f", as {shown(sound[0])} is") from None
    raise LinkcastError(
        f"{label} declares another encoding, but {shown(sound[0])} is in UTF-8. Give --encoding utf-8."
    )


def _check_agreement(label: str, data: bytes, contenders: list[str]) -> None:
    """Contenders may differ in name only, as the Windows code pages do on 'José'."""
    if len(contenders) == 1 or len({data.decode(it, errors="replace") for it in contenders}) == 1:
        return
    for word in (found[0] for found in re.finditer(_WORD.encode(), data) if not found[0].isascii()):
        spellings = {word.decode(it, errors="replace"): it for it in reversed(contenders)}
        if sum("\ufffd" not in text for text in spellings) > 1:
            choices = " or ".join(
                f"{shown(text)} with --encoding {it!r}" for text, it in reversed(spellings.items())
            )
            raise LinkcastError(
                f"{label} does not show its encoding: it has {choices}. "
                "Choose one, or save the file as UTF-8."
            )


def _not_in(label: str, data: bytes, encoding: str, error: ValueError, example: str = "") -> LinkcastError:
    start = getattr(error, "start", 0)
    row = max(data.count(b"\n", 0, start), data.count(b"\r", 0, start)) + 1
    return LinkcastError(
        f"{label}, row {row}: this is not {encoding} text{example}. Correct the row, or give --encoding."
    )
