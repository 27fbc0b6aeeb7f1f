"""What `evaluate` reports: saved scores or those on other data, and the mistakes behind them."""

from typing import TYPE_CHECKING

from textclf.errors import SettingsError
from textclf.sessions import Result, Session, SessionStore, read_result

if TYPE_CHECKING:
    from textclf.data import Dataset, Source

USUAL_ERRORS = 20


def evaluate_session(
    session: Session,
    store: SessionStore,
    data: "Source | Dataset | None" = None,
    device: str = "auto",
    errors: int | None = None,
    true: str | None = None,
    predicted: str | None = None,
) -> Result:
    """Saved scores alone need no NumPy, so the rest is imported only when it is asked for."""
    query = None
    if errors is not None and errors < 0:
        raise SettingsError("Bad number of errors", str(errors), "Give 0 or more.")
    if errors or true is not None or predicted is not None:
        from textclf.evaluating.mistakes import ErrorQuery

        query = ErrorQuery(errors or USUAL_ERRORS, true, predicted)
    if data is not None:
        from textclf.evaluating.scoring_anew import evaluate_on

        return evaluate_on(session, store, data, device, query)
    result = read_result(session)
    return query.added_to_saved(result, session) if query else result
