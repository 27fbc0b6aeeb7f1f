"""The program of one rank that `devices` launches. Arguments: the rendezvous, the session and its lock."""

import sys
from pathlib import Path

from textclf.errors import TextclfError
from textclf.sessions.liveness import RunLock
from textclf.sessions.session import Session
from textclf.training.ranks.following import follow_leader
from textclf.training.ranks.team import Team
from textclf.training.runner import Runner
from textclf.training.signals import stop_on_signals


def _main(rendezvous: str, folder: str, descriptor: str) -> None:
    team, session = Team(rendezvous), Session(Path(folder))
    if not team.leads:
        follow_leader(team)
        return
    RunLock(session.lock_file, int(descriptor))
    stop_on_signals([session])
    Runner(session, team=team).run()


if __name__ == "__main__":
    try:
        _main(*sys.argv[1:])
    except Exception as error:
        sys.exit(str(TextclfError.wrap(error)))
