"""What the Open dialog offers for what has been typed so far."""

import os
from contextlib import suppress
from dataclasses import dataclass

from textclf.data.catalog import BUILTINS
from textclf_tui.screens.menu import Entry

MOST_ENTRIES = 20_000


@dataclass(frozen=True)
class Folder(Entry):
    """Choosing it lists it. Every other entry is opened."""


def split_typed(typed: str) -> tuple[str, str]:
    """The folder, with its slash, and the start of a name in it."""
    cut = max(typed.rfind("/"), typed.rfind(os.sep)) + 1
    return typed[:cut], typed[cut:]


def list_folder(folder: str) -> list[Entry] | None:
    """Folders first, then files with their sizes. None where there is no such folder."""
    entries: list[Entry] = []
    try:
        with os.scandir(os.path.expanduser(folder) or ".") as found:  # noqa: PTH111 (pathlib's can raise)
            for item, _ in zip(found, range(MOST_ENTRIES), strict=False):
                with suppress(OSError):
                    if item.is_dir():
                        entries.append(Folder(f"{folder}{item.name}/", f"{item.name}/", "", "$primary"))
                    else:
                        entries.append(Entry(folder + item.name, item.name, _size(item.stat().st_size)))
    except (OSError, ValueError):
        return None
    return sorted(entries, key=lambda entry: (not isinstance(entry, Folder), entry.name.casefold()))


def offers(typed: str, listing: list[Entry] | None) -> list[Entry]:
    folder, start = split_typed(typed)
    builtins = [Entry(name, name, about.description, "$secondary") for name, about in BUILTINS.items()]
    entries = [entry for entry in listing or () if start.startswith(".") or not entry.name.startswith(".")]
    if not start:
        above = _parent(folder)
        up: list[Entry] = [] if above == folder else [Folder(above, "../", "Up one folder", "$primary")]
        if not folder:
            return [builtins[0], *up, *entries, *builtins[1:]]
        return [] if listing is None else [Entry(folder, "./", "Open this folder as one set"), *up, *entries]
    wanted = start.casefold()
    found = [entry for entry in entries + ([] if folder else builtins) if wanted in entry.name.casefold()]
    found.sort(
        key=lambda entry: (entry.name.rstrip("/") != start, not entry.name.casefold().startswith(wanted))
    )
    if start in ("~", ".."):
        return [Folder(f"{typed}/", f"{start}/", "", "$primary")]
    return found or [Entry(typed, typed, "Open as typed: a Hub id or a path")]


def _parent(folder: str) -> str:
    above, name = split_typed(folder.rstrip("/"))
    if not folder or name in ("..", ".", "~"):
        return f"{folder}../"
    return above if name else folder


def _size(size: float) -> str:
    for unit in ("B", "kB", "MB"):
        if size < 999.5:
            return f"{size:.0f} {unit}"
        size /= 1000
    return f"{size:.1f} GB"
