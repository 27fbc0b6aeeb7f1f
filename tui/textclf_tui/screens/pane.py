"""What the panes have in common."""

from typing import TYPE_CHECKING, cast

from textual.containers import Container

from textclf.sessions import Session
from textclf_tui.open_run import OpenRun

if TYPE_CHECKING:
    from textclf_tui.app import Workbench


class Pane(Container, can_focus=True):
    """One tab's content. Its `BINDINGS`, and those of its focused widget, fill the key bar and the help.

    A binding's description is its name in the key bar, and its tooltip is its line in the help.
    The app keeps 1 to 6, F1 to F7, t, y, q, E, O, ?, its ctrl keys, and escape unless it is bound.
    """

    @property
    def workbench(self) -> "Workbench":
        return cast("Workbench", self.app)

    def show_run(self, run: OpenRun | None) -> None:
        """Called when the pane comes into view, and while it is in view, whenever the open run changes."""

    def holds_keys(self) -> bool:
        """Whether the next key should wait a moment, since what it is meant for is about to appear."""
        return False

    def session_at_hand(self) -> Session | None:
        """The one to export, or whose path to copy."""
        run = self.workbench.runs.open
        return run.session if run else None

    def text_to_copy(self) -> str:
        session = self.session_at_hand()
        return str(session.path) if session else ""

    def came_into_view(self) -> None:
        """Textual's own Show and Hide are skipped when a tab is left and chosen again within one frame."""

    def went_out_of_view(self) -> None:
        """Another tab has been chosen."""

    def entered(self) -> None:
        """Called each time the pane's tab is chosen. Override it to choose what gets the focus."""
        inside = (widget for widget in self.screen.focus_chain if self in widget.ancestors)
        next(inside, self).focus()
