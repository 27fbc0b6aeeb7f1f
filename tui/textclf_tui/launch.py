"""The app's process: opening the screen, and seeing its runs safely to their end once it has closed."""

import gc
import shlex
import signal
import sys

from textclf.data.source import Source
from textclf.sessions import Session, SessionStore
from textclf_tui.app import Workbench
from textclf_tui.display import shown
from textclf_tui.hangup import surviving_hangup

GC_THRESHOLD = 20_000  # A paint makes thousands of objects, and by default sets off many collections.


def run_app(
    *,
    store: SessionStore,
    source: Source | None = None,
    session: Session | None = None,
    replay_speed: float | None = None,
) -> None:
    """Returns once the screen has closed and the runs that it started are saved or handed over."""
    gc.freeze()
    gc.set_threshold(GC_THRESHOLD)
    app = Workbench(store=store, source=source, session=session, replay_speed=replay_speed)
    trainer = app.runs.trainer

    def close_screen() -> None:
        if app.is_running and (loop := app._loop) and not loop.is_closed():
            loop.call_soon_threadsafe(app.exit)

    def terminate(*_: object) -> None:
        trainer.stop()
        close_screen()

    if sys.platform == "darwin":  # Or the Hub's progress bars fail to start it from under Textual.
        from multiprocessing import resource_tracker

        resource_tracker.ensure_running()
    previous = signal.signal(signal.SIGTERM, terminate)
    with surviving_hangup(close_screen):
        try:
            app.run()
        finally:
            if trainer.busy:
                saving = trainer.stopping or trainer.handing_over
                print("Saving the run…" if saving else "The run goes on. Ctrl-C stops it.", file=sys.stderr)
            searches = trainer.searches
            for handed in trainer.finish():
                watch = shlex.join(["textclf-tui", "attach", handed.name])
                print(shown(f"Running in the background: {watch}"), file=sys.stderr)
            for search in searches:
                print(
                    shown(f"The search has ended. Its best trial is {search.session.name}."), file=sys.stderr
                )
            signal.signal(signal.SIGTERM, previous)
    for run in trainer.runs:
        if run.error:
            raise run.error
    if app.return_code:
        raise SystemExit(app.return_code)
