"""The functions that use saved sessions."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from textclf import comparing, exporting
from textclf.analysis.targets import Target, ThresholdReport
from textclf.api.inputs import Data, checked_reference, given_data, open_session
from textclf.sessions import Result, SessionStore
from textclf.sessions.store import PathLike

if TYPE_CHECKING:
    from textclf.prediction import Predictor


def load(
    session: PathLike = "latest", *, sessions: PathLike | None = None, device: str = "cpu"
) -> "Predictor":
    """The best model of a session, given as a name, a path, `latest` or a result; or an exported bundle."""
    from textclf.prediction import Predictor

    return Predictor(SessionStore(sessions).open_model(checked_reference(session)), device=device)


def evaluate(
    session: PathLike = "latest",
    data: Data | None = None,
    labels: Iterable[Any] | None = None,
    *,
    errors: int | None = None,
    true: str | None = None,
    predicted: str | None = None,
    sessions: PathLike | None = None,
    device: str = "auto",
    **options: Any,
) -> Result:
    """A session's saved scores or, given data, its scores on that under `test`.

    `errors` adds that many of the most confident mistakes: those that miss `true`, or give `predicted`.
    """
    from textclf.evaluating.whole import evaluate_session

    opened = open_session(session, sessions)
    given = None if data is None else given_data(data, labels, options)
    return evaluate_session(opened, SessionStore(sessions), given, device, errors, true, predicted)


def threshold(
    session: PathLike = "latest",
    value: float | None = None,
    *,
    precision: float | None = None,
    recall: float | None = None,
    coverage: float | None = None,
    labels: Sequence[str] = (),
    save: bool = True,
    clear: bool = False,
    sessions: PathLike | None = None,
) -> ThresholdReport:
    """Set the probability that `labels` need, or all labels, as a `value` or for a target on validation.

    Predictions follow what is saved. With no value or target, it reports what is saved.
    """
    from textclf.evaluating.thresholding import change_thresholds

    target = Target.one_of(value, precision, recall, coverage, clear=clear)
    named = [labels] if isinstance(labels, str) else labels
    opened = open_session(session, sessions)
    return change_thresholds(opened, target, named, save=save, clear=clear)


def compare(
    *runs: PathLike, prompts: Iterable[str] = (), rows: int | None = 10, sessions: PathLike | None = None
) -> "comparing.ComparisonResult":
    """Score sessions on the rows that they share, and test whether they differ from the first by chance.

    Each answers the `prompts`. `rows` is how many of their disagreements to list, and None is all.
    """
    comparison = comparing.compare_sessions(open_session(run, sessions, finished=False) for run in runs)
    return comparing.ComparisonResult.of(comparison, [prompts] if isinstance(prompts, str) else prompts, rows)


def export(
    session: PathLike = "latest",
    format: str | None = None,
    output: PathLike | None = None,
    *,
    force: bool = False,
    sessions: PathLike | None = None,
) -> "exporting.Exported":
    """Write a session as bundle, onnx, hf, html, csv or toml. The output's ending can stand for `format`."""
    opened = open_session(session, sessions)
    return exporting.export_session(opened, format, output, force=force)
