"""Checking a request to train or resume, and locking its session. One that cannot work changes nothing."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from textclf.data import Dataset, Source
from textclf.edits.finding import with_edits
from textclf.errors import SessionError, SettingsError
from textclf.sessions.events import Queued
from textclf.sessions.files import remove_partial_files
from textclf.sessions.last_state import point_to_resume_from
from textclf.sessions.liveness import RunLock
from textclf.sessions.session import Manifest, Session, check_name
from textclf.sessions.store import PathLike, SessionStore
from textclf.sessions.timeline import Timeline
from textclf.settings import Settings, as_typed, choose_settings
from textclf.training.plan import Plan, read_for
from textclf.training.recorder import Recorder

# These say where and for how long a run trains. Any other change would make it another run.
MAY_CHANGE = ("epochs", "device", "devices", "threads", "precision", "cuda_graphs", "checkpoint_seconds")


class NothingToResumeError(SessionError):
    """The run has finished, and no more epochs were asked for."""


@dataclass(frozen=True)
class Claim:
    session: Session
    lock: RunLock
    plan: Plan | None = None  # Saves the runner from reading the data again.

    def release(self) -> None:
        with suppress(OSError):
            self.session.withdraw_requests()
        self.lock.release()


def claim_new(
    data: Source | Dataset,
    settings: Settings,
    store: SessionStore,
    name: str | None = None,
    edits: PathLike | None = None,
) -> Claim:
    """The data's own label edits are used, unless `edits` names a file of others, or is `none`."""
    began = time.perf_counter()
    chosen = checked(settings)
    plan = Plan.make(with_edits(read_for(data, settings), store, edits), settings)
    return claim_planned(plan, chosen, store, name, read_seconds=time.perf_counter() - began)


def claim_planned(
    plan: Plan,
    chosen: dict[str, Any],
    store: SessionStore,
    name: str | None,
    *,
    read_seconds: float = 0,
    trial: int = 0,
) -> Claim:
    """`chosen` are settings that have been `checked`."""
    edited = plan.dataset.edited
    manifest = Manifest(
        created=time.time(),
        data_name=plan.dataset.name,
        fingerprint=plan.dataset.unedited.fingerprint,
        read_seconds=read_seconds,
        source=plan.dataset.source,
        settings=chosen,
        edits=edited.summary if edited else "",
        trial=trial,
    )
    shared = chosen.get("share_with_group", False)
    session = store.create(manifest, name, shared=shared, edits=edited.log if edited else "")
    return Claim(session, RunLock(session.lock_file), plan)


def claim_named(
    source: Source, settings: Settings, store: SessionStore, name: str, edits: PathLike | None = None
) -> Claim:
    """Start the run of this name, or resume it, with the edits that it began with, if it is there."""
    check_name(name)
    session = Session(store.root / name)
    if not session.exists():
        return claim_new(source, settings, store, name, edits)
    asked, saved = (Settings.model_validate(each) for each in (checked(settings), session.manifest.settings))
    for setting in Settings.model_fields:
        now, before = getattr(asked, setting), getattr(saved, setting)
        if now != before and setting not in MAY_CHANGE:
            cause = f"{name} has {setting}={as_typed(before)}, not {as_typed(now)}"
            raise SettingsError("Settings have changed", cause, "Give the same ones, or another --name.")
    changes = {setting: value for setting, value in asked.chosen().items() if setting in MAY_CHANGE}
    return claim_again(session, changes, read_for(source, settings))


def claim_again(session: Session, changes: Mapping[str, Any], dataset: Dataset | None = None) -> Claim:
    """`changes` are among MAY_CHANGE. `dataset` is the same data, perhaps from another place."""
    session.refuse_lost_trial()
    claim = Claim(session, RunLock(session.lock_file))
    try:
        changes = {name: value for name, value in changes.items() if value is not None}
        plan = Plan.again(session.manifest, session.saved_edits(), dataset)
        manifest = _changed(session, changes)
        remove_partial_files(session.path)
        session.withdraw_requests()
        session.replace_manifest(manifest.model_copy(update={"source": plan.dataset.source}))
        Recorder(session).record(Queued())
    except BaseException:
        claim.lock.release()
        raise
    return Claim(session, claim.lock, plan)


def _changed(session: Session, changes: dict[str, Any]) -> Manifest:
    manifest, run = session.manifest, Timeline(session).view()
    step = point_to_resume_from(session, run, only_step=True).step
    kept = {
        name: value
        for name, value in manifest.settings.items()
        if not (name == "devices" and "device" in changes)
    }
    settings = checked(choose_settings(kept | changes))
    planned = manifest.settings.get("epochs", run.started.epochs if run.started else None)
    if changes.get("epochs", planned) == planned and session.status().state != "finished":
        return manifest.model_copy(update={"settings": settings})
    if changes.get("epochs", planned) == planned:
        advice = f"To train on, give --epochs above {planned}."
        raise NothingToResumeError("Nothing to resume", f"{session.name} has finished", advice)
    if run.started and settings["epochs"] * run.started.steps_per_epoch <= run.step:
        cause = f"{session.name} has already reached epoch {run.epoch}"
        raise SettingsError("Too few epochs", cause, "The number counts them all, so give more than that.")
    return manifest.model_copy(update={"settings": settings, "schedule_start": step})


def checked(settings: Settings) -> dict[str, Any]:
    """The settings to save, once what they name is known to be here, with paths made absolute."""
    chosen = settings.chosen() | {"model": settings.model}
    if settings.devices or settings.device not in ("auto", "cpu") or settings.precision == "bfloat16":
        from textclf.training.devices import choose_device, uses_bfloat16

        for device in settings.devices or (settings.device,):
            uses_bfloat16(choose_device(device), settings.precision)
    if settings.vectors:
        from textclf.text.vectors import locate_vectors

        chosen["vectors"] = locate_vectors(settings.vectors)
    if settings.encoder:
        from textclf.encoders.locating import locate_encoder

        chosen["encoder"] = locate_encoder(settings.encoder)
    return chosen
