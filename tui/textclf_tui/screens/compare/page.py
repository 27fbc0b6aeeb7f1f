"""What the pages of a comparison have in common."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from textual.binding import Binding
from textual.containers import Container
from textual.content import Content

from textclf.comparing import Comparison, Run
from textclf.comparing.curves import Curves
from textclf.comparing.outcome import Outcome
from textclf.comparing.wording import scored_on
from textclf_tui.screens.compare.looks import RunLooks
from textclf_tui.widgets.labels import named
from textclf_tui.widgets.text import key_hint, plain

if TYPE_CHECKING:
    from textclf_tui.app import Workbench

WORKING = plain("Comparing…", "$muted")
PROMPT_HINT = key_hint("p", "ask them all about a text", "app.simulate_key('p')")
BACK_HINT = key_hint("esc", "go back and mark others", "app.simulate_key('escape')")


def keys_of(heading: str) -> Callable[..., Binding]:
    """Makes bindings that the help lists under that heading."""

    def key(keys: str, action: str, name: str, meaning: str, show: bool = True) -> Binding:
        return Binding(keys, action, name, tooltip=meaning, show=show, group=Binding.Group(heading))

    return key


@dataclass(frozen=True)
class Findings:
    comparison: Comparison
    outcome: Outcome | None  # On the labels that the user has chosen.

    @property
    def caption(self) -> str:
        return scored_on(self.outcome, self.comparison.split)


class Page(Container):
    def __init__(self, looks: RunLooks) -> None:
        super().__init__()
        self.looks = looks

    @property
    def workbench(self) -> "Workbench":
        return cast("Workbench", self.app)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        """The palette offers every page's keys, unless they say that they are out of view."""
        return all(node.display for node in self.ancestors_with_self)

    def entered(self) -> None:
        """`Widget.focus` would wait its turn, and a quick next key would go to the page before."""
        self.screen.set_focus(next(widget for widget in self.query("*") if widget.can_focus))

    def show_runs(self, curves: Mapping[Run, Curves]) -> None:
        """Called whenever a log has grown, and with nothing when the comparison is closed."""

    def show_findings(self, findings: Findings | None) -> None:
        """Called with None while a new comparison is being made."""

    def text_to_copy(self) -> str:
        return ""

    def coloured(self, label: str | list[str] | None, labels: Sequence[str]) -> Content:
        return named(label, lambda name: self.workbench.label_colour(name, labels))
