"""Seeing a run through from a command: here, detached, or as one rank of several under torchrun."""

import shlex
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from textclf.sessions import Session, Timeline, read_result
from textclf.training.background import BackgroundRun
from textclf.training.claiming import Claim
from textclf.training.ranks import is_under_torchrun
from textclf.training.signals import stop_on_signals
from textclf_tui.cli.console import note, print_json, say
from textclf_tui.cli.progress import follow
from textclf_tui.cli.report import print_result
from textclf_tui.hangup import surviving_hangup

if TYPE_CHECKING:
    from textclf.training.ranks.team import Team


def run_claimed(claim: Callable[[], Claim], detach: bool, as_json: bool) -> int:
    """Returns the exit status."""
    if not is_under_torchrun():
        return _detach(claim(), as_json) if detach else _run_here(claim, None, as_json)
    if detach:
        raise click.UsageError("--detach cannot be used under torchrun.")
    from textclf.training.ranks.following import follow_leader
    from textclf.training.ranks.team import Team

    team = Team()
    if not team.leads:
        follow_leader(team)
        return 0
    try:
        return _run_here(claim, team, as_json)
    finally:
        team.disband()


def report(session: Session, as_json: bool) -> int:
    print_result(read_result(session), as_json)
    return 0


def _detach(claim: Claim, as_json: bool) -> int:
    from textclf.training.detaching import detach

    detach([claim])
    if as_json:
        print_json(read_result(claim.session).model_dump())
    else:
        say(f"Session {claim.session.path}")
    note(f"It runs in the background. Watch it with `textclf-tui attach {shlex.quote(claim.session.name)}`.")
    return 0


def _run_here(claim: Callable[[], Claim], team: "Team | None", as_json: bool) -> int:
    with surviving_hangup():
        claimed = claim()
        session, timeline = claimed.session, Timeline(claimed.session)
        signals = stop_on_signals([session])
        run = BackgroundRun(claimed, team)
        try:
            with suppress(OSError):  # Nobody is reading any more, which is no reason to end the run.
                note(f"Session {session.path}")
                follow(timeline, run.wait)
        finally:
            run.wait()
        report(session, as_json)
    if run.failure:
        raise run.failure
    return 128 + signals[0] if signals and session.status().state == "stopped" else 0
