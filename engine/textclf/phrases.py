"""Counts, lists and long values, as they read in a message."""

from collections.abc import Sequence


def listing(values: Sequence[object], last: str = "and", most: int = 12) -> str:
    """Values for a message: 'a', 'b' and 'c', cut short when they are many or long."""
    shown = [repr(clip(value)) if isinstance(value, str) else str(value) for value in values[:most]]
    if len(values) > most:
        shown.append(f"{len(values) - most:,} more")
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def clip(text: str, width: int = 60) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def places(unit: str, numbers: Sequence[int]) -> str:
    """Such as 'lines 3, 4 and 9'."""
    return f"{unit}{'s' * (len(numbers) > 1)} {listing(numbers, most=8)}"
