"""What a search has its worker do. Only `score_winner` reads the test split's labels."""

import time
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from textclf.analysis.scores import Scores
from textclf.data import Split
from textclf.data.arrays import to_arrow
from textclf.downloads.fetching import finish
from textclf.encoders.locating import ENGLISH, choose_encoder, encoder_at_hand
from textclf.errors import DownloadError
from textclf.prediction import trained_model
from textclf.sessions.checkpoint import read_assets
from textclf.sessions.session import Session
from textclf.settings import MODELS, Settings
from textclf.training.estimates import estimate_seconds
from textclf.training.plan import Plan
from textclf.training.recorder import Recorder
from textclf.training.runner import Runner
from textclf.training.testing import final_scores

REHEARSED_SHARE = 0.1  # Of as many rows as the test split has.
FEWEST_REHEARSED = 64


@dataclass(frozen=True)
class Cost:
    """How long a trial takes."""

    setup: float = 0
    per_epoch: float = 0
    epochs: int = 1

    @property
    def seconds(self) -> float:
        return self.setup + self.per_epoch * self.epochs


@dataclass(frozen=True)
class Prospect:
    """A model that could be tried."""

    model: str
    cost: Cost
    larger_encoder: str | None = None
    downloads: bool = False


def run_trial(plan: Plan, folder: Path) -> bool:
    """Any failure is in its log. Says whether that was for want of a download."""
    return isinstance(Runner(Session(folder), plan, testing=False).run(), DownloadError)


def survey(plan: Plan, candidates: list[Settings]) -> list[Prospect]:
    began, began_working = time.perf_counter(), time.thread_time()
    import_module("torch")
    # The estimates are for a quiet machine. How long the import waited for a core tells how busy this one is.
    crowding = max((time.perf_counter() - began) / max(time.thread_time() - began_working, 0.5), 1)
    prospects = []
    for settings in candidates:
        traits, encoder = MODELS[settings.model].traits, None
        if "encoder" in traits:
            encoder = choose_encoder(settings, plan.dataset.texts, fine_tuning="fine-tuning" in traits)
        prospects.append(Prospect(settings.model, _cost(plan, settings, crowding), None, _downloads(encoder)))
        if encoder == ENGLISH["fine-tuning" in traits, False] and not settings.encoder:
            larger = ENGLISH["fine-tuning" in traits, True]
            cost = _cost(plan, settings.model_copy(update={"encoder": larger}), crowding)
            prospects.append(Prospect(settings.model, cost, larger, _downloads(larger)))
    return prospects


def rehearse_test(plan: Plan, folder: Path) -> float:
    """How many seconds it would take to test this trial, timed on validation texts."""
    session, rows = Session(folder), plan.splits.rows(Split.TEST)
    if not len(rows):
        return 0
    settings = Settings.model_validate(session.manifest.settings)
    is_cached = "frozen encoder" in MODELS[settings.model].traits
    if is_cached:
        _embed_test_texts(plan, session, settings)
    began = time.perf_counter()
    model = trained_model(session, settings.device, settings.threads)
    loading = time.perf_counter() - began
    sample = plan.splits.rows(Split.VALIDATION)[: max(int(len(rows) * REHEARSED_SHARE), FEWEST_REHEARSED)]
    times = []
    for part in (sample[:1], sample[:1], sample):  # The first may compile, and the second is all overhead.
        began = time.perf_counter()
        model.predict_proba(plan.dataset.texts.take(to_arrow(part)), cache=is_cached)
        times.append(time.perf_counter() - began)
    return loading + times[1] + max(times[2] - times[1], 0) * len(rows) / len(sample)


def score_winner(plan: Plan, folder: Path, validation: Scores) -> None:
    session = Session(folder)
    recorder = Recorder(session)
    for event in final_scores(session, plan, Settings.model_validate(session.manifest.settings), validation):
        recorder.record(event)


def _embed_test_texts(plan: Plan, session: Session, settings: Settings) -> None:
    """Nearly all of the test's time, and the same for every trial. Done now, it need not be guessed."""
    from textclf.encoders import Encoder, SentenceEmbedder

    embedder = SentenceEmbedder(
        Encoder.from_assets(read_assets(session)), settings, settings.device, settings.threads
    )
    finish(embedder.embed_cached(plan.dataset.texts.take(to_arrow(plan.splits.rows(Split.TEST)))))


def _cost(plan: Plan, settings: Settings, crowding: float) -> Cost:
    whole = estimate_seconds(plan.dataset, settings) * crowding
    if "torch" not in MODELS[settings.model].traits:
        return Cost(whole)
    one, two = (
        estimate_seconds(plan.dataset, settings.model_copy(update={"epochs": n})) * crowding for n in (1, 2)
    )
    setup = 2 * one - two
    return Cost(setup, two - one, round((whole - setup) / (two - one)))


def _downloads(encoder: str | None) -> bool:
    return bool(encoder and not encoder_at_hand(encoder))
