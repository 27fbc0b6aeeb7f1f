"""What every rank but the first does: read the same data, and take steps for as long as it is told to."""

import signal
from contextlib import suppress

from torch import distributed

from textclf.training.fitting import Fitting
from textclf.training.plan import Plan
from textclf.training.ranks.team import DismissedError, Team


def follow_leader(team: Team) -> None:
    # A scheduler signals every rank, and rank 0 needs the others until it has saved.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    with suppress(DismissedError):
        manifest, edits, settings, resumption = team.share()
        own = team.own_settings(settings)
        for _ in Fitting(Plan.again(manifest, edits), own, resumption=resumption, team=team).learner.fit():
            pass
        team.begin_step()  # None is left, so this waits to be dismissed.
    distributed.destroy_process_group()
