"""Data as Python gives it: paths, or texts in memory with their labels."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from textclf.data import Dataset, ReadOptions, Source, from_memory
from textclf.data.locating import local_path
from textclf.errors import DataError, SessionError, SettingsError
from textclf.sessions.session import Session
from textclf.sessions.store import PathLike, SessionStore
from textclf.settings import choose_options

Paths = PathLike | Sequence[PathLike]
Data = Paths | Iterable[str]
MOST_PATHS_MISSING = 3  # A longer list that names no file is taken for texts.


def take_read_options(choices: dict[str, Any]) -> dict[str, Any]:
    """What is left in `choices` is settings."""
    return {key: choices.pop(key) for key in list(choices) if key in ReadOptions.model_fields}


def given_data(
    data: Any, labels: Iterable[Any] | None, options: dict[str, Any], validation: Paths = (), test: Paths = ()
) -> Source | Dataset:
    if labels is None:
        if hasattr(data, "shape") or _are_texts(data):
            raise DataError("No labels", "texts in memory need their labels", 'Pass df["text"], df["label"].')
        read = choose_options(options)
        return Source(data=_paths(data), validation=_paths(validation), test=_paths(test), options=read)
    if options or validation or test:
        raise SettingsError(
            "Texts in memory take no reading options, validation or test", advice="Give files."
        )
    return from_memory(data, labels)


def open_session(session: PathLike, sessions: PathLike | None, *, finished: bool = True) -> Session:
    return SessionStore(sessions).open(checked_reference(session), finished=finished)


def checked_reference(session: object) -> PathLike:
    if not isinstance(session, str | os.PathLike):
        advice = "Give a name, a path or a result, and each as an argument of its own."
        raise SessionError("Not a session", type(session).__name__, advice)
    return session


def _are_texts(data: object) -> bool:
    """As against a list of paths."""
    if not (isinstance(data, list | tuple) and len(data) > MOST_PATHS_MISSING):
        return False
    return not any(isinstance(each, os.PathLike) or local_path(str(each)) for each in data[:100])


def _paths(paths: Paths) -> tuple[str, ...]:
    return tuple(os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths))
