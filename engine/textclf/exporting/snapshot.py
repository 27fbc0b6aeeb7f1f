"""A session's model as it is at one moment, and checking an export's answers against its own."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from textclf.analysis.problem import Floats
from textclf.data.arrays import to_arrow
from textclf.errors import SessionError
from textclf.exporting.job import Check, ExportError, Job
from textclf.prediction import Model, naming_damage
from textclf.sessions.checkpoint import Checkpoint, read_model
from textclf.sessions.rows import read_predictions
from textclf.sessions.thresholds import followed_decision

TOLERANCE = 1e-3  # Rounding stays far below it, and a wrong token or weight goes far above.
AWKWARD_TEXTS = (
    "",
    " \t\n",
    "a",
    "The parcel is late again, and it was not the one that I paid for. " * 150 + "Refund it, please!",
    "x" * 5000,
    "外卖很快就到了，味道不错！ありがとう ภาษาไทย",
    "🙂👍🏽 👨‍👩‍👧 ❤️ 🇫🇷",
    "<p>It&#39;s <b>not</b> good &amp; not\u00a0bad</p><script>let a = 1 < 2</script><!-- note -->",
    "Write to Ann <ann.o'neil@example.org> or see https://example.org/a?b=1 by 12:30, 3 May 2024.",
    "İSTANBUL ΟΔΟΣ Straße ﬁne ＡＢＣ１２３ “cafe\u0301” don’t co\u00adoperate \u200b\x00\x1b[0m [SEP] [PAD]",
)
_BLOCK_ROWS = 32  # Between chances to cancel.


class Snapshot:
    """A run that goes on may publish a better model, so its checkpoint is read only once."""

    def __init__(self, job: Job) -> None:
        job.begin("Reading the model")
        self._job, session = job, job.session
        session.refuse_lost_trial()
        checkpoint, self.assets = read_model(session)
        decision, notice = followed_decision(session, checkpoint.card.decision, checkpoint.digest())
        if notice:
            job.notices.append(notice)
        card = checkpoint.card.model_copy(update={"decision": decision})
        self.checkpoint = Checkpoint(card, checkpoint.weights)
        self.settings, self.decision, self.problem = card.settings, decision, decision.problem
        if session.is_running():
            job.notices.append(f"The run goes on. This is its best model so far, from epoch {card.epoch}.")

    @cached_property
    def texts(self) -> list[str]:
        """Rows from all over the saved splits, fewer for an encoder, and then the awkward texts."""
        most, texts = 50 if self.settings.encoder else 500, []
        for split in ("validation", "test"):
            with suppress(SessionError):  # A run may not have got so far.
                saved = read_predictions(self._job.session, split, self.problem).texts
                rows = np.linspace(0, len(saved) - 1, min(most, len(saved)), dtype=np.int64)
                texts += saved.take(to_arrow(rows)).to_pylist()
        return [*texts, *AWKWARD_TEXTS]

    @cached_property
    def model(self) -> Model:
        """On one core, which leaves the rest to a run."""
        with naming_damage(self._job.session):
            return Model(self.checkpoint, self.assets, threads=1)

    def score(self, probabilities_of: Callable[[list[str]], Any]) -> Floats:
        blocks = []
        for start in range(0, len(self.texts), _BLOCK_ROWS):
            self._job.checkpoint()
            blocks.append(probabilities_of(self.texts[start : start + _BLOCK_ROWS]))
        return np.concatenate(blocks)

    def expected(self) -> Floats:
        return self.score(self.model.predict_proba)

    def compare(self, expected: Floats, found: Floats, labels: Sequence[Any] | None = None) -> None:
        """Labels are judged by the export's own probabilities, since rounding may cross a threshold."""
        difference = float(np.abs(found - expected).max())
        if not difference <= TOLERANCE:
            cause = f"a probability differs by {difference:.2g}"
        elif labels is not None and list(labels) != self.problem.names(self.decision.answers(found)):
            cause = "it gives other labels"
        else:
            awkward = len(AWKWARD_TEXTS)
            self._job.check = Check(
                saved_rows=len(found) - awkward, awkward_texts=awkward, largest_difference=difference
            )
            return
        raise ExportError("The export does not answer as the session does", cause, "Nothing was written.")
