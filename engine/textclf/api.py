"""Training, loading and evaluating from Python."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from textclf.data import Dataset, ReadOptions, Source, from_memory
from textclf.errors import DataError, SettingsError
from textclf.evaluation import evaluate_on
from textclf.prediction import Predictor
from textclf.repeating import Config
from textclf.sessions import Result, SessionStore, read_result
from textclf.sessions.store import PathLike
from textclf.settings import choose_options
from textclf.training import BackgroundRun, resume_run, start_run

Paths = PathLike | Sequence[PathLike]


def train(
    data: Paths | Iterable[str] = (),
    labels: Iterable[Any] | None = None,
    *,
    validation: Paths = (),
    test: Paths = (),
    config: PathLike | None = None,
    edits: PathLike | None = None,
    name: str | None = None,
    sessions: PathLike | None = None,
    progress: bool = False,
    **choices: Any,
) -> Result:
    """Train a model and save the run as a session.

    `data` is what the command takes as DATA or, with `labels`, the texts themselves. `choices` are settings
    (`model="cnn"`, `epochs=3`) and reading options (`text="body"`), which go before those of a
    `config` file. `progress` shows a bar. Ctrl-C saves the run before it is raised.
    """
    options = {key: choices.pop(key) for key in list(choices) if key in ReadOptions.model_fields}
    saved = Config.read(config) if config else Config()
    given = _data(data, labels, options, validation, test)
    if isinstance(given, Source):
        if not (given := saved.source(given)).data:
            raise DataError(
                "No data", advice="Give a path, texts with their labels, or a config that names data."
            )
        edits = edits or saved.edits_for(given)
    run = start_run(given, saved.settings_under(choices), SessionStore(sessions), name, edits)
    return _result_of(run, progress)


def resume(
    session: PathLike = "latest",
    *,
    epochs: int | None = None,
    sessions: PathLike | None = None,
    progress: bool = False,
) -> Result:
    """Go on with a run from its last checkpoint, until `epochs` in all if that is given."""
    return _result_of(resume_run(SessionStore(sessions).open(session), epochs), progress)


def load(session: PathLike = "latest", *, sessions: PathLike | None = None, device: str = "cpu") -> Predictor:
    """The best model of a session, given as a name, a path, `latest` or what `train` returned."""
    return Predictor(SessionStore(sessions).open(session, finished=True), device=device)


def evaluate(
    session: PathLike = "latest",
    data: Paths | Iterable[str] | None = None,
    labels: Iterable[Any] | None = None,
    *,
    sessions: PathLike | None = None,
    device: str = "auto",
    **options: Any,
) -> Result:
    """A session's saved scores or, given data, its scores on that under `test`."""
    opened = SessionStore(sessions).open(session, finished=True)
    return read_result(opened) if data is None else evaluate_on(opened, _data(data, labels, options), device)


def _result_of(run: BackgroundRun, progress: bool) -> Result:
    try:
        if progress:
            from textclf.progress_bar import show_progress

            show_progress(run.session, run.wait)
        run.wait()
    except KeyboardInterrupt:
        run.session.request_stop()
        run.wait()
        raise
    if run.failure:
        raise run.failure
    return read_result(run.session)


def _data(
    data: Any, labels: Iterable[Any] | None, options: dict[str, Any], validation: Paths = (), test: Paths = ()
) -> Source | Dataset:
    if labels is None:
        if hasattr(data, "shape"):
            raise DataError("No labels", "texts in memory need their labels", 'Pass df["text"], df["label"].')
        read = choose_options(options)
        return Source(data=_paths(data), validation=_paths(validation), test=_paths(test), options=read)
    if options or validation or test:
        raise SettingsError(
            "Texts in memory take no reading options, validation or test", advice="Give files."
        )
    return from_memory(data, labels)


def _paths(paths: Paths) -> tuple[str, ...]:
    return tuple(os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths))
