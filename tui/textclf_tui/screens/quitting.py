"""Leaving the app, after asking what is to become of its runs."""

from textual.app import App

from textclf_tui.screens.dialogs import Choice, ChoiceDialog
from textclf_tui.screens.run_pane import STOP_AND_SAVE
from textclf_tui.trainer import Trainer

KEEP_RUNNING = Choice("background", "Keep running", "b")


def quit_safely(app: App[None], trainer: Trainer) -> None:
    def answered(choice: str | None) -> None:
        if choice == STOP_AND_SAVE.name:
            trainer.stop()
        if choice:
            trainer.handing_over = choice == KEEP_RUNNING.name
            app.exit()

    if not trainer.busy:
        app.exit()
    elif isinstance(app.screen, ChoiceDialog):
        return
    elif trainer.searches == trainer.unfinished != []:
        question = "A search is under way. Quitting ends it, and the best trial so far wins."
        app.push_screen(ChoiceDialog("Quit?", question, [STOP_AND_SAVE]), answered)
    else:
        waiting = f", with {queued} more queued" if (queued := len(trainer.unfinished) - 1) > 0 else ""
        question = (
            f"A run is under way{waiting}. It can go on in the background, where `attach` finds it. "
            "Stopping keeps its best epoch, and it can be resumed."
        ) + " A search ends either way, and its best trial so far wins." * bool(trainer.searches)
        app.push_screen(ChoiceDialog("Quit?", question, [KEEP_RUNNING, STOP_AND_SAVE]), answered)
