"""When two spellings are one label, and the order that labels are listed in."""

import re
import unicodedata
from collections.abc import Sequence

# 1.0 and 1,00 are the label 1. Leading zeros make a code, 3.10 may be a section, and 1,000 a thousand.
_WHOLE_NUMBER = re.compile(r"\+?(-?(?:0|[1-9]\d*))(?:\.0+|,00?)?")
_EXPONENT = re.compile(r"-?\d(?:\.\d+)?[eE][-+]\d\d")  # As NumPy and spreadsheets write numbers.
_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?")
_INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\u200e\u200f\u2060\ufeff"))


def tidy(name: str) -> str:
    """The spelling to show: single spaces, composed accents, and whole numbers with no decimals."""
    name = " ".join(unicodedata.normalize("NFC", name).translate(_INVISIBLE).split())
    if _EXPONENT.fullmatch(name):
        name = f"{float(name):.15g}"
    number = _WHOLE_NUMBER.fullmatch(name.replace("\u2212", "-"))
    return number[1] if number else name


def label_key(name: str) -> str:
    """Equal for all spellings of one label."""
    return tidy(unicodedata.normalize("NFKC", name)).casefold()


def natural_order(name: str) -> tuple[float, list[tuple[int, str]], str]:
    """Sort key: numbers by value, then words with 'class 2' before 'class 10', whatever the spelling."""
    key = label_key(name)
    parts = [
        (len(part.lstrip("0")), part.lstrip("0")) if index % 2 else (0, part)
        for index, part in enumerate(re.split(r"([0-9]+)", key))
    ]
    return float(key) if _NUMBER.fullmatch(key) else float("inf"), parts, key


def match_labels(names: Sequence[str], known: Sequence[str]) -> list[int]:
    """For each name, the index of the same label in `known`, or -1."""
    index_of = {label_key(name): index for index, name in enumerate(known)}
    return [index_of.get(label_key(name), -1) for name in names]
