"""The function that checks data: `audit`."""

from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any

from textclf.api.inputs import Data, Paths, given_data
from textclf.api.progress_bars import showing_shares
from textclf.auditing import Records, audit_edited
from textclf.auditing.result import AuditResult
from textclf.data import Source, load
from textclf.sessions import SessionStore
from textclf.sessions.store import PathLike


def audit(
    data: Data,
    labels: Iterable[Any] | None = None,
    *,
    validation: Paths = (),
    test: Paths = (),
    edits: PathLike | None = None,
    seed: int = 0,
    sessions: PathLike | None = None,
    progress: bool = False,
    **options: Any,
) -> AuditResult:
    """Rank likely wrong labels, and find copies and overlap between splits. `data` is as for `train`."""
    given = given_data(data, labels, options, validation, test)
    with showing_shares() if progress else nullcontext() as tell:
        dataset = load(given) if isinstance(given, Source) else given
        found = audit_edited(dataset, SessionStore(sessions), edits, seed=seed, progress=tell)
    return AuditResult.model_validate(Records(found).whole())
