"""What a graph's times mean, and how users write moments and spans."""

import re
from datetime import UTC, datetime, timedelta
from enum import StrEnum

import numpy as np

from linkcast.errors import LinkcastError

_DAY = 86_400.0
_SECONDS_IN = {
    "year": 365.25 * _DAY,
    "month": 365.25 * _DAY / 12,
    "week": 7 * _DAY,
    "day": _DAY,
    "hour": 3600.0,
    "minute": 60.0,
    "second": 1.0,
}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Clock(StrEnum):
    """The unit of a graph's times."""

    SECONDS = "seconds"  # since 1970, UTC
    YEARS = "years"
    STEPS = "steps"  # numbers that only give an order and a distance

    def show(self, time: float) -> str:
        if self is not Clock.SECONDS:
            return f"{time:.12g}"
        return f"{_EPOCH + timedelta(seconds=time):%Y-%m-%d %H:%M:%S}".removesuffix(" 00:00:00")

    def show_span(self, span: float) -> str:
        if self is Clock.SECONDS:
            unit = next((unit for unit, size in _SECONDS_IN.items() if _suits(span / size)), "second")
            amount = f"{span / _SECONDS_IN[unit]:.0f}"
        else:
            unit, amount = "year" if self is Clock.YEARS else "time step", f"{span:.12g}"
        return f"{amount} {unit}{'' if amount == '1' else 's'}"

    def spell_span(self, span: float) -> str:
        """A span to two figures, as `parse_span` reads it."""
        if self is not Clock.SECONDS:
            return _two_figures(span)
        unit = next((unit for unit in ("day", "hour", "second") if span >= _SECONDS_IN[unit]), "second")
        return _two_figures(span / _SECONDS_IN[unit]) + unit[0]

    def echo(self, span: str | float) -> str:
        """A span as the user gave it, with its unit if it was a bare number."""
        text = str(span).strip()
        if not re.fullmatch(r"[\d.]+", text):
            return text
        unit = {Clock.SECONDS: "day", Clock.YEARS: "year", Clock.STEPS: "time step"}[self]
        return f"{float(text):.12g} {unit}{'' if float(text) == 1 else 's'}"

    def parse(self, moment: str | float) -> float:
        """A moment as a number in this clock's unit, or for dated graphs a year or an ISO date."""
        text = str(moment).strip()
        try:
            if self is not Clock.SECONDS or re.fullmatch(r"-?\d{9,}(\.\d*)?", text):
                return float(text)
            # A year or a month stands for its first day.
            date = datetime.fromisoformat(text + {4: "-01-01", 7: "-01"}.get(len(text), ""))
        except ValueError:
            example = "an ISO date such as 2021-03-31" if self is Clock.SECONDS else "a plain number"
            raise LinkcastError(f"{text!r} is not a time on this graph's scale: give {example}.") from None
        return (date.replace(tzinfo=date.tzinfo or UTC) - _EPOCH).total_seconds()

    def parse_span(self, span: str | float) -> float:
        """A span such as '90 days' or '2y'. A bare number counts days, years or steps, as the clock does."""
        match = re.fullmatch(r"(\d+\.?\d*|\.\d+)\s*([a-z]*?)s?", str(span).strip().lower())
        if match and (amount := float(match[1])) > 0:
            if not match[2] and not match[0].endswith("s"):
                return amount * (_DAY if self is Clock.SECONDS else 1)
            sizes = [size for unit, size in _SECONDS_IN.items() if unit.startswith(match[2] or "s")]
            if len(sizes) == 1 and self is not Clock.STEPS:
                return amount * sizes[0] / (_SECONDS_IN["year"] if self is Clock.YEARS else 1)
        example = "a positive number" if self is Clock.STEPS else "one such as '90 days', '6 months' or '2y'"
        raise LinkcastError(f"{span!r} is not a span of time on this graph's scale: give {example}.")


def _suits(amount: float) -> bool:
    """Whether so many of a unit can be rounded to a whole number without misleading."""
    return amount >= 0.9 and abs(amount - round(amount)) <= 0.1 * amount


def _two_figures(number: float) -> str:
    return np.format_float_positional(number, 2, fractional=False, trim="-")
