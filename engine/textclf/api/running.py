"""The functions that train: `train`, `resume` and `tune`."""

from collections.abc import Iterable
from typing import Any

from textclf import tuning
from textclf.api.inputs import Data, Paths, given_data, open_session, take_read_options
from textclf.data import Source
from textclf.errors import DataError
from textclf.repeating import Config
from textclf.sessions import Result, SessionStore, read_result
from textclf.sessions.store import PathLike
from textclf.training import BackgroundRun, resume_run, start_run


def train(
    data: Data = (),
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
    saved = Config.read(config) if config else Config()
    given = given_data(data, labels, take_read_options(choices), validation, test)
    if isinstance(given, Source):
        if not (given := saved.source(given)).data:
            raise DataError(
                "No data", advice="Give a path, texts with their labels, or a config that names data."
            )
        edits = edits or saved.edits_for(given)
    run = start_run(given, saved.settings_under(choices), SessionStore(sessions), name, edits)
    return read_result(_finished(run, progress).session)


def resume(
    session: PathLike = "latest",
    *,
    epochs: int | None = None,
    sessions: PathLike | None = None,
    progress: bool = False,
) -> Result:
    """Go on with a run from its last checkpoint, until `epochs` in all if that is given."""
    run = resume_run(open_session(session, sessions, finished=False), epochs)
    return read_result(_finished(run, progress).session)


def tune(
    data: Data,
    labels: Iterable[Any] | None = None,
    *,
    budget: str | float = "5m",
    models: Iterable[str] = (),
    trials: int | None = None,
    validation: Paths = (),
    test: Paths = (),
    edits: PathLike | None = None,
    name: str | None = None,
    sessions: PathLike | None = None,
    progress: bool = False,
    **choices: Any,
) -> "tuning.SearchResult":
    """Search models and settings for `budget`, in seconds or as "5m", and save the best as a session.

    The rest is as for `train`. Settings among `choices` hold in every trial.
    """
    given = given_data(data, labels, take_read_options(choices), validation, test)
    request = tuning.choose_request(budget, models, choices, trials)
    search = tuning.start_search(given, request, SessionStore(sessions), name, edits)
    return tuning.read_search_result(_finished(search, progress).session)


def _finished(run: BackgroundRun, progress: bool) -> BackgroundRun:
    try:
        if progress:
            from textclf.api.progress_bars import show_run

            show_run(run.session, run.wait, search=isinstance(run, tuning.BackgroundSearch))
        run.wait()
    except KeyboardInterrupt:
        run.request_stop()
        run.wait()
        raise
    if run.failure:
        raise run.failure
    return run
