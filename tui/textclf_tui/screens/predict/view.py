"""What the boxes beside the answer have in common. One is in view at a time."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from textual.containers import Vertical
from textual.content import Content

from textclf.errors import TextclfError
from textclf_tui.widgets.labels import Colour
from textclf_tui.widgets.text import hinted, key_hint, plain

if TYPE_CHECKING:
    from textclf.prediction import Predictor
    from textclf_tui.app import Workbench
    from textclf_tui.screens.predict.screen import PredictScreen

END_REPLAY = key_hint("x", "end the replay and type your own", "app.end_replay")
IN_REPLAY = hinted("A replay loads no model.", END_REPLAY)
LOADING = plain("Loading the model…", "$muted")


class View(Vertical):
    NAME = ""

    def __init__(self, colour: Colour) -> None:
        super().__init__(id=self.NAME.lower(), classes="panel view")
        self.colour = colour

    @property
    def picked(self) -> str | None:
        """The text that Enter takes to the prompt."""
        return None

    def follow(self, model: Predictor, text: str) -> None:
        """While it is in view: the prompt has been answered."""

    def pause(self) -> None:
        """The prompt has changed, so work on its old text is of no use."""

    def leave(self) -> None:
        """It has gone out of view."""

    def reset(self, message: Content) -> None:
        """Let go of the model and all that came from it."""

    def say(self, message: Content) -> None:
        """In place of its content."""

    def note(self, note: Content) -> None:
        if self.border_subtitle != (note.markup or None):  # Setting it repaints the whole box.
            self.border_subtitle = note or None

    def action_turn(self, step: int) -> None:
        """From a click on the title."""
        cast("PredictScreen", self.workbench.panes["predict"]).action_turn(step)

    def failed(self, error: TextclfError) -> None:
        self.say(plain(f"✗ {error}", "$error"))

    @property
    def workbench(self) -> Workbench:
        return cast("Workbench", self.app)


def type_for(what: str) -> Content:
    return hinted(
        f"Type a text to see {what}.", key_hint("ctrl+o", "next view", "app.simulate_key('ctrl+o')")
    )
